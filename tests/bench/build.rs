//! Generates the schemas that the benchmarks use.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    for (name, header) in
        [("blend", "../examples/blend/dna.rs"), ("old", "dna/old.rs"), ("new", "dna/new.rs")]
    {
        makesdna::Builder::new().header(header).out_dir(out.join(name)).generate()?;
    }
    Ok(())
}
