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

/// No output may be a library, a texture or another file that this one needs.
pub fn keep_dependencies(blend: &dna_blend::Blend) {
    // Those of a library that cannot be read are not known.
    for dependency in blend.dependencies().unwrap_or_default() {
        of_process().iter_mut().for_each(|inputs| inputs.read(&dependency.path));
    }
}

/// Whether writing `output` would replace a file other than `input`.
pub fn replaces_another(output: &Path, input: &Path) -> bool {
    output.is_file() && output.canonicalize().ok() != input.canonicalize().ok()
}

/// Refuses now what writing would refuse later.
pub fn check(output: &Path) -> Outcome {
    let checked = of_process().iter().try_for_each(|inputs| inputs.check(output));
    Ok(checked.map_err(|cause| cause.within(format_args!("cannot write {}", output.display())))?)
}
