//! No command writes over a file that it has read, unless it says here that editing that file is its job.

use std::path::Path;

use dna_runtime::internal::inputs::{Inputs, of_process};

use crate::failure::Outcome;

/// From now on, the libraries note each file that they open, and check each that they write.
pub fn begin() {
    *of_process() = Some(Inputs::default());
}

/// Comes before the file is read. Writing it then fails if another program has changed it meanwhile.
pub fn will_edit(path: &Path) {
    of_process().iter_mut().for_each(|inputs| inputs.edit(path));
}

/// Refuses now what writing would refuse later.
pub fn check(output: &Path) -> Outcome {
    let checked = of_process().iter().try_for_each(|inputs| inputs.check(output));
    Ok(checked.map_err(|cause| cause.within(format_args!("cannot write {}", output.display())))?)
}
