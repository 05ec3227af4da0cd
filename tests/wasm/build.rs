//! Generates the game's three schemas for this build's target.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    for name in ["v1", "v2", "v3"] {
        makesdna::Builder::new()
            .header(format!("../examples/game/{name}.rs"))
            .out_dir(out.join(name))
            .generate()?;
    }
    Ok(())
}
