//! One version of a program, with its own document.

use dna_runtime::document::SaveOptions;
use dna_runtime::file::Compression;
use dna_runtime::{Document, DocumentView, Endian, ErrorKind, File, PointerSize, Ptr, Result};

use crate::builds::v3::{self, Item, Pet, Quest, Save};
use crate::builds::{check, new_game, v1};

#[test]
fn a_stale_or_wrongly_typed_pointer_is_an_error_even_after_reopening() -> Result<()> {
    let mut doc = Document::new(v3::schema());
    let (kept, freed) = (doc.alloc(Pet::default()), doc.alloc(Item::default()));
    doc.free(freed)?;
    let mut doc = Document::from_bytes(&doc.to_bytes()?, v3::schema())?;
    assert_ne!(doc.alloc(Item::default()), freed);
    let text = doc.alloc_text("four");
    for (error, words) in [
        (doc.get(freed).unwrap_err(), "stale"),
        (doc.get(Ptr::<Pet>::NULL).unwrap_err(), "null"),
        (doc.get(kept.cast::<Item>()).unwrap_err(), "is to `Pet`, not to `Item`"),
        (doc.get(kept.cast::<[u8]>()).unwrap_err(), "is to `Pet`"),
        (doc.get(text.cast::<[f32]>()).unwrap_err(), "is to `str`"),
        (doc.root::<Pet>().unwrap_err(), "no root"),
        (doc.free(freed).unwrap_err(), "stale"),
    ] {
        assert!(error.kind() == ErrorKind::Pointer && error.to_string().contains(words), "{error}");
    }
    Ok(())
}

#[test]
fn a_struct_of_another_module_is_refused() {
    let mut doc = Document::new(v3::schema());
    let item = doc.alloc(v1::Item::default());
    assert_eq!(doc.get(item).unwrap_err().kind(), ErrorKind::Schema);
    assert!(doc.to_bytes().unwrap_err().to_string().contains("another schema"));
}

#[test]
fn handles_survive_the_freeing_of_most_blocks() -> Result<()> {
    let mut doc = Document::new(v3::schema());
    let all: Vec<_> = (0..100_u32).map(|number| doc.alloc(number)).collect();
    all.iter().enumerate().filter(|(at, _)| at % 10 != 3).try_for_each(|(_, &block)| doc.free(block))?;
    for doc in [Document::from_bytes(&doc.to_bytes()?, v3::schema())?, doc] {
        assert_eq!(
            all.iter().filter_map(|&block| doc.read(block).ok()).collect::<Vec<_>>(),
            Vec::from_iter((3..100).step_by(10))
        );
    }
    Ok(())
}

#[test]
fn lists_keep_their_order_and_refuse_what_would_corrupt_them() -> Result<()> {
    let mut doc = Document::new(v3::schema());
    let save = doc.alloc(Save::default());
    let [a, b, c, d, stale] = [(); 5].map(|()| doc.alloc(Quest::default()));
    let item = doc.alloc(Item::default());
    doc.free(stale)?;
    let mut list = doc.list_mut(save, |save| &mut save.quests);
    list.push_back(b)?;
    assert!(
        list.push_back(b).is_err()
            && list.push_back(stale).is_err()
            && list.push_back(item).is_err()
            && list.remove(a).is_err()
    );
    list.push_front(a)?;
    list.insert_after(b, d)?;
    list.insert_before(d, c)?;
    list.remove(b)?;
    let copy = doc.duplicate(c)?;
    doc.list_mut(save, |save| &mut save.quests).push_back(copy)?;
    assert_eq!(doc.list(&doc.get(save)?.quests).collect::<Result<Vec<_>>>()?, [a, c, d, copy]);
    assert_eq!((doc.get(c)?.prev, doc.get(save)?.quests.last), (a, copy.untyped()));
    Ok(())
}

#[test]
fn the_same_document_gives_the_same_bytes_whatever_its_padding_holds() -> Result<()> {
    let bytes = new_game()?.to_bytes()?;
    let mut doc = Document::from_bytes(&bytes, v3::schema())?;
    assert_eq!(doc.to_bytes()?, bytes);
    doc.get_mut(doc.root::<Save>()?)?.player._pad0 = [9; 4];
    assert_eq!(doc.to_bytes()?, bytes);
    Ok(())
}

#[test]
fn every_target_and_compression_reads_back() -> Result<()> {
    for (size, endian, compression) in [
        (PointerSize::Four, Endian::Big, Compression::None),
        (PointerSize::Four, Endian::Little, Compression::Zstd),
        (PointerSize::Eight, Endian::Big, Compression::Zstd),
    ] {
        let bytes = new_game()?
            .to_bytes_with(SaveOptions::new().pointer_size(size).endian(endian).compression(compression))?;
        let mut file = File::from_bytes(&bytes)?;
        assert_eq!(
            (file.schema().pointer_size(), file.schema().endian(), file.compression()),
            (size, endian, compression)
        );
        assert_eq!(file.get("Save[0].pet.home.items[0].rarity")?.enum_item(), Some("Rare"));
        assert_eq!(file.get("Pet[0].path[1][0]")?.as_f64()?, 3.0);
        check(&bytes, &[])?;
        file.set("Save[0].gold", (1_u64 << 40) + 1)?;
        check(&file.to_bytes()?, &[2])?;
    }
    Ok(())
}

#[test]
fn a_view_borrows_from_a_mapped_file_and_points_to_open_when_it_cannot() -> Result<()> {
    let folder = tempfile::tempdir()?;
    new_game()?.save(folder.path().join("a.sdna"))?;
    let file = std::fs::File::open(folder.path().join("a.sdna"))?;
    #[allow(unsafe_code)]
    // SAFETY: nothing else knows of the file, so nothing changes it.
    let map = unsafe { dna_runtime::memmap2::Mmap::map(&file)? };
    let view = DocumentView::new(&map, v3::schema())?;
    view.verify()?;
    let items = view.get(view.get(view.root::<Save>()?)?.items)?;
    assert!(items[0].count == 70_000 && map.as_ptr_range().contains(&items.as_ptr().cast()));

    let mut copy = [&[0][..], &map].concat();
    for error in [
        DocumentView::new(&map, v1::schema()).unwrap_err(),
        DocumentView::new(&copy[1..], v3::schema()).unwrap_err(),
    ] {
        assert!(error.to_string().contains("Document::open"), "{error}");
    }
    copy.remove(0);
    copy[items.as_ptr().addr() - map.as_ptr().addr()] ^= 1;
    assert_eq!(DocumentView::new(&copy, v3::schema())?.verify().unwrap_err().kind(), ErrorKind::Damaged);
    Ok(())
}
