//! What holds for the project as a whole: its imports, its manual, and its packages.

mod imports;
mod install;
mod manual;
