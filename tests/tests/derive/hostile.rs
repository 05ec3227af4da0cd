//! Damaged files, and values past the limits.

use dna_runtime::{Dna, ErrorKind, File, Result, from_slice, to_vec};
use makesdna::Catalog;
use makesdna_tests::fuzz::repair;

use crate::{assert_fails, plain, read_as};

#[derive(Dna, Default)]
struct Chain {
    next: Option<Box<Chain>>,
}

fn chain(len: usize) -> Chain {
    (0..len).fold(Chain::default(), |next, _| Chain { next: Some(next.into()) })
}

impl Drop for Chain {
    fn drop(&mut self) {
        let mut next = self.next.take();
        while let Some(mut link) = next {
            next = link.next.take();
        }
    }
}

#[test]
fn every_cut_and_every_flipped_bit_is_an_error() -> Result<()> {
    let bytes = to_vec(&plain::new_game())?;
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(
            from_slice::<plain::v3::Save>(&flipped).is_err()
                && from_slice::<plain::v1::Save>(&flipped).is_err()
        );
        assert!(from_slice::<plain::v3::Save>(&bytes[..at]).is_err());
    }
    Ok(())
}

#[test]
fn depth_is_limited_on_both_sides() -> Result<()> {
    #[derive(Dna)]
    struct Other {
        next: Vec<Other>,
        added: u8,
    }
    #[derive(Dna)]
    struct Endless(Vec<Endless>);
    let bytes = to_vec(&chain(100))?;
    from_slice::<Chain>(&bytes)?;
    from_slice::<Other>(&bytes)?;
    assert_eq!(makesdna_tests::json(File::from_vec(bytes)?.select("Chain[0]")).matches("next").count(), 101);
    assert_eq!(to_vec(&chain(1_000_000)).unwrap_err().kind(), ErrorKind::Limit);
    assert_fails(read_as::<Endless>(&1_u8), &["nested"]);
    Ok(())
}

#[test]
fn a_block_is_read_only_once() -> Result<()> {
    let mut bytes = to_vec(&vec![vec![7_u8; 3]; 2])?;
    let pointers = bytes.windows(8).position(|window| window == [3, 0, 0, 0, 4, 0, 0, 0]).unwrap();
    for (handle, words) in [(3, "of its own"), (2, "of its own"), (9, "of its own")] {
        bytes[pointers + 4] = handle;
        repair(&mut bytes);
        assert_fails(from_slice::<Vec<Vec<u8>>>(&bytes), &["damaged", words]);
        assert_fails(from_slice::<Vec<Vec<u32>>>(&bytes), &["damaged"]);
        assert_fails(File::from_bytes(&bytes), &["damaged"]);
    }
    Ok(())
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    #[derive(Dna)]
    struct Large {
        cells: [[u64; 32]; 4],
    }
    assert_fails(read_as::<Vec<Large>>(&vec![(); 1_000_000]), &["256 times the file's size"]);
}

#[test]
fn a_form_that_has_no_fields_of_its_own_cannot_have_a_rest() -> Result<()> {
    let bytes = to_vec(&(dna_headers::dna::Vertex::default(), 'a', vec![vec![1_u8]]))?;
    let json = Catalog::from(File::from_vec(bytes)?.schema().clone()).to_json();
    Catalog::from_json(&json).unwrap();
    for form in ["header", "char", "wrapper"].map(|form| format!(r#""form":"{form}""#)) {
        let error =
            Catalog::from_json(&json.replace(&form, &format!(r#"{form}, "rest": true"#))).unwrap_err();
        assert!(error.to_string().contains("does not fit its form"), "{form}: {error}");
    }
    Ok(())
}
