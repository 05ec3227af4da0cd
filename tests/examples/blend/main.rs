//! Lists the objects of a .blend of any version, through the partial structs of `dna.rs` beside this file.
//!
//! `cargo run --example blend -- scene.blend`

mod vertices;

use dna_runtime::Document;

mod dna {
    include!(concat!(env!("OUT_DIR"), "/blend/dna.rs"));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a .blend")?;
    let doc = Document::open(path, dna::schema())?;
    for object in doc.all::<dna::Object>()? {
        let object = doc.get(object)?;
        print!("{} at {:?}", object.id.name, object.loc);
        if let Ok(mesh) = doc.cast::<dna::Mesh>(object.data) {
            let (mesh, mut top) = (doc.get(mesh)?, f32::NEG_INFINITY);
            vertices::for_each_position(&doc, mesh, |[_, _, z]| top = top.max(z))?;
            print!(", {} with {} vertices up to z = {top}", mesh.id.name, mesh.vertex_count);
        }
        println!();
    }
    Ok(())
}
