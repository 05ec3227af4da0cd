//! Generates `dna.rs` and `rna.rs`, the way any user's crate does.

fn main() -> Result<(), makesdna::Error> {
    makesdna::Builder::new()
        .include_list("dna/includefiles.txt")
        .process_list("rna/process.txt")
        .generate()?;
    // A motion's file shows only its own structs.
    let vmd = std::path::Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("vmd");
    makesdna::Builder::new().header("dna/DNA_vmd_types.rs").out_dir(vmd).generate()?;
    Ok(())
}
