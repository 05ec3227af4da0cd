//! Saves to one path until it is killed. Each file is an array of its own version number.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name the file to save")?;
    // Bounded, so that it ends by itself if its parent does not end it.
    for version in 1..10_000 {
        let mut doc = dna_runtime::Document::new(dna_headers::dna::schema());
        let numbers = doc.alloc_array(&vec![version; 1 << 18]);
        doc.set_root(numbers);
        doc.set_version(version);
        doc.save(&path)?;
        if version == 1 {
            println!("saved");
        }
    }
    Ok(())
}
