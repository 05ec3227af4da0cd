//! What holds for the project as a whole: its imports, its manual, and what it has released.

mod imports;
mod manual;
