//! Generates `dna.rs` and `rna.rs`, the way any user's crate does.

fn main() -> Result<(), makesdna::Error> {
    makesdna::Builder::new()
        .include_list("dna/includefiles.txt")
        .process_list("rna/process.txt")
        .generate()?;
    Ok(())
}
