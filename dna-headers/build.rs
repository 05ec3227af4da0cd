//! Generates `dna.rs` from the headers, the way any user's crate does.

fn main() -> Result<(), makesdna::Error> {
    makesdna::Builder::new().include_list("dna/includefiles.txt").generate()?;
    Ok(())
}
