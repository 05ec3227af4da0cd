//! A save file, opened, edited and saved by three builds of a game.

use dna_runtime::document::SaveOptions;
use dna_runtime::{Document, DocumentView, Endian, PointerSize, bytemuck};
use makesdna::Catalog;

use super::{checksums, dnastr, values};

crate::generated!(pub(super) v1);
crate::generated!(v2);
crate::generated!(pub(super) v3);

pub const FIXTURE: &[u8] = include_bytes!("../../fixtures/format1.sdna");

/// Does what a build would. A macro, since each build has types of its own under the same names.
macro_rules! play {
    ($build:ident, $bytes:expr) => {{
        use $build::{Item, Quest, Save, schema};
        if let Ok(view) = DocumentView::new($bytes, schema()) {
            _ = view.verify();
            if let Ok(save) = view.root::<Save>().and_then(|root| view.get(root)) {
                _ = view.get(save.items);
                _ = view.get(save.quests.first.cast::<Quest>()).and_then(|quest| view.get(quest.title));
            }
        }
        values::open($bytes).and_then(|file| Document::from_file(file, schema())).ok().map(|mut doc| {
            _ = doc.report().map(|report| report.to_string());
            if let Ok((root, save)) = doc.root::<Save>().and_then(|root| Ok((root, doc.read(root)?))) {
                _ = doc.get_mut(root).map(|save| save.player.position[0] = 8.0);
                _ = doc.stream(save.items).map(Iterator::count);
                if let Ok(mut items) = doc.array_mut(save.items) {
                    items.push(Item::default());
                    _ = (items.duplicate(0).is_ok(), items.remove(1));
                    items.sort_by_key(|item| item.id);
                }
                for quest in doc.list::<Quest>(&save.quests).flatten().collect::<Vec<_>>() {
                    _ = doc.read(quest).and_then(|quest| doc.set_text(quest.title, "Done"));
                    _ = doc.duplicate(quest).and_then(|copy| doc.get_mut(copy).map(drop));
                }
                let quest = doc.alloc(Quest::default());
                _ = doc.list_mut(root, |save| &mut save.quests).push_back(quest);
                _ = doc.list_mut(root, |save| &mut save.quests).remove(save.quests.first);
                _ = doc.free(save.quests.first);
            }
            doc
        })
    }};
}

pub fn seeds() -> Vec<Vec<u8>> {
    let packed = include_bytes!("../../fixtures/format1_be32_zstd.sdna");
    let mut seeds = vec![FIXTURE.to_vec(), packed.to_vec()];
    let foreign = SaveOptions::new().endian(Endian::Big).pointer_size(PointerSize::Four);
    for mut doc in documents(FIXTURE) {
        seeds.push(doc.to_bytes_with(foreign).unwrap());
        doc.purge_unknown().unwrap();
        seeds.push(doc.to_bytes().unwrap());
    }
    seeds
}

fn documents(bytes: &[u8]) -> Vec<Document> {
    // A view needs its bytes aligned.
    let mut words = vec![0_u64; bytes.len().div_ceil(8)];
    let aligned = &mut bytemuck::cast_slice_mut(&mut words)[..bytes.len()];
    aligned.copy_from_slice(bytes);
    [play!(v1, aligned), play!(v2, aligned), play!(v3, aligned)].into_iter().flatten().collect()
}

pub fn run(bytes: &[u8]) -> bool {
    let mut bytes = bytes.to_vec();
    checksums::repair(&mut bytes);
    for mut doc in documents(&bytes) {
        assert_opens_again(&doc);
        _ = doc.purge_unknown().map(|()| assert_opens_again(&doc));
    }
    let Ok(file) = values::open(&bytes) else { return false };
    values::read_file(&file);
    // Only a save file has notes, so the `dnastr` target does not see them.
    dnastr::describe(&Catalog::from(file.schema().clone()));
    true
}

/// Saving may be refused, but it must not write a file that is then lost.
fn assert_opens_again(doc: &Document) {
    if let Ok(saved) = doc.to_bytes() {
        Document::from_bytes(&saved, doc.schema().clone()).unwrap();
    }
}
