//! Schema changes, and which of them lose data.

use dna_runtime::Schema;
use makesdna::{Builder, Diff, Format};

use crate::builds::{v1, v2};

fn header(members: &str, items: &str) -> Builder {
    let text = format!(
        "#[repr(C)] struct A {{ {members} }}\n#[repr(C)] struct B {{ b: u8 }} #[repr(u8)] enum E {{ {items} }}"
    );
    Builder::new().header_text("a.rs", text)
}

fn schema(members: &str, items: &str) -> Schema {
    header(members, items).load().unwrap().schema().clone()
}

fn summary(diff: &Diff) -> String {
    let lines = diff
        .changes()
        .iter()
        .map(|change| format!("{} {}{}", change.kind, change.path, if change.loss { "!" } else { "" }));
    lines.collect::<Vec<_>>().join(", ")
}

#[test]
fn each_change_of_a_member_has_its_kind_and_its_verdict() {
    for (old, new, expected) in [
        ("a: u8, b: u64", "a: u8, _pad: [u8; 15], b: u64", ""),
        ("a: u16", "a: i32", "widened A.a"),
        ("a: i16", "a: u64", "narrowed A.a!"),
        ("a: i32", "a: f32", "narrowed A.a!"),
        ("a: [u8; 2]", "a: [u16; 1]", "widened A.a, resized A.a!"),
        ("a: [[u8; 4]; 2]", "a: [[u8; 3]; 9]", "resized A.a!"),
        ("a: Text<4>", "a: Text<8>", "resized A.a"),
        ("a: Text<8>", "a: Text<4>", "resized A.a!"),
        ("a: [Text<4>; 2]", "a: Text<8>", "resized A.a!"),
        ("b: B, p: Ptr<B>", "p: Ptr<B>, b: B", "reordered A!"),
        ("next: Ptr<A>, prev: Ptr<A>", "prev: Ptr<A>, next: Ptr<A>", "reordered A!"),
        ("a: u8", "a: B", "retyped A.a!"),
        ("a: Ptr<A>", "a: Ptr<B>", "retyped A.a!"),
        ("a: Ptr<[f64]>", "a: Ptr<[f32]>", "narrowed A.a!"),
        ("a: Ptr<[B]>", "a: Ptr<B>", "resized A.a!"),
        ("a: u8, b: u8", "b: u8, a: u8", "reordered A"),
        ("a: u8", "#[dna(default = 1)] a: u8", "default A.a"),
    ] {
        assert_eq!(summary(&Diff::between(&schema(old, ""), &schema(new, ""))), expected, "{old} to {new}");
    }
}

#[test]
fn only_a_renumbered_enum_item_is_a_loss() {
    let diff = Diff::between(&schema("e: E", "X = 0, Y = 1, Z = 2"), &schema("e: E", "W = 0, Y = 5, N = 7"));
    assert_eq!(summary(&diff), "renamed E::W, renumbered E::Y!, removed E::Z, added E::N");
}

#[test]
fn the_games_second_version_loses_only_what_it_removed() {
    assert_eq!(
        summary(&Diff::between(&v1::schema(), &v2::schema())),
        "removed Save.cheats_used!, added Save.gold, renamed Player.health, widened Player.health, added Item.durability"
    );
}

#[test]
fn the_build_fails_on_a_likely_rename_until_it_says_stored_as() {
    let folder = tempfile::tempdir().unwrap();
    header("energy: f32", "").out_dir(folder.path()).emit([Format::Json]).generate().unwrap();
    let checked = |members| header(members, "").deny_loss(folder.path().join("dna.json")).load();
    let error = checked("power: f32").unwrap_err().to_string();
    assert!(
        error.contains("a.rs:1")
            && error.contains("renamed to `power`")
            && error.contains("stored_as = \"energy\""),
        "{error}"
    );
    checked("#[dna(stored_as = \"energy\")] power: f64").unwrap();
    assert!(header("a: u8", "").deny_loss(folder.path().join("absent.json")).load().is_err());
}
