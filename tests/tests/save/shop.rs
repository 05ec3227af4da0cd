//! Two builds of a shop, for the tests of editing.

use dna_runtime::{Document, Ptr, Result};

makesdna_tests::generated!(pub shop_old);
pub use shop_old as old;

pub mod new {
    fn to_turns(degrees: f32) -> f64 {
        f64::from(degrees) / 360.0
    }

    include!(concat!(env!("OUT_DIR"), "/shop_new/dna.rs"));
}

/// A shop of the new build, with wares 1 to 3 on its shelf and none in its cellar.
pub fn stocked() -> Result<(Document, Ptr<new::Shop>)> {
    let mut doc = Document::new(new::schema());
    let shop = doc.alloc(new::Shop::default());
    let wares = [1, 2, 3].map(|id| {
        let (name, price) =
            (doc.alloc_text(&format!("ware number {id}")), doc.alloc_array(&[10 * id, 70_000]));
        let text = doc.alloc_text(&format!("story {id}"));
        let story = doc.alloc(new::Story { text, shop, again: Ptr::NULL });
        doc.get_mut(story).unwrap().again = story;
        new::Ware { id, name, price, story, quality: 100 + id as u8, ..Default::default() }
    });
    (doc.get_mut(shop)?.shelf, doc.get_mut(shop)?.cellar) = (doc.alloc_array(&wares), doc.alloc_array(&[]));
    doc.set_root(shop);
    Ok((doc, shop))
}

pub fn as_old(doc: &Document) -> Result<(Document, old::Shop)> {
    let doc = Document::from_bytes(&doc.to_bytes()?, old::schema())?;
    let shop = doc.read(doc.root()?)?;
    Ok((doc, shop))
}

pub fn as_new(doc: &Document) -> Result<(Document, new::Shop)> {
    let doc = Document::from_bytes(&doc.to_bytes()?, new::schema())?;
    let shop = doc.read(doc.root()?)?;
    Ok((doc, shop))
}

/// What a path selects, as JSON.
pub fn json(doc: &Document, path: &str) -> String {
    makesdna_tests::json(doc.select(path))
}
