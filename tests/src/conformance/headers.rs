//! A file's tables, written as headers, generate the same structs again.

use std::path::Path;

use dna_runtime::sdna::Struct;
use dna_runtime::{File, Schema};
use makesdna::{Builder, Catalog, Language, Target};

use super::{Check, ensure};
use crate::outside::{UserCrate, c_compiler, succeed};

/// Each member's name, type, offset and size. `long` and `int` are one type under two names.
fn members(entry: Struct<'_>) -> impl Iterator<Item = (&str, &str, usize, usize)> {
    entry.members().map(|member| {
        let ty = member.primitive_type().map_or(member.stored_type_name(), |primitive| primitive.name());
        (member.stored_name(), ty, member.offset(), member.size())
    })
}

fn same_members(before: Struct<'_>, after: Struct<'_>) -> Check {
    ensure(before.members().len() == after.members().len(), || format!("{before:?} has other members"))?;
    members(before).zip(members(after)).try_for_each(|(old, new)| {
        // Some 2.4x files list a name twice in one struct, which no header can; the second gets a suffix.
        let repeated = before.find_stored(old.0).is_some_and(|first| first.offset() < old.2);
        let new = if repeated && new.0.starts_with(old.0) { (old.0, new.1, new.2, new.3) } else { new };
        ensure(old == new, || format!("in {before:?}, {old:?} became {new:?}"))
    })
}

pub(super) fn round_trip(schema: &Schema) -> Check {
    let mut target = Target::host();
    target.pointer_size = schema.pointer_size();
    for (name, language) in [("dna.rs", Language::Rust), ("dna.h", Language::C)] {
        let text = Catalog::from(schema.clone()).headers(language, &[])?;
        let again = Builder::new().target(target.clone()).strict(true).header_text(name, text).load()?;
        for before in schema.structs().filter(|entry| entry.size() > 0) {
            let after = again
                .schema()
                .find_stored(before.stored_name())
                .ok_or_else(|| format!("{name} lacks {before:?}"))?;
            same_members(before, after).map_err(|cause| format!("{name}: {cause}"))?;
        }
    }
    Ok(())
}

/// Builds the headers of a 64-bit .blend in a user's crate, and has the C compiler read their C form.
pub fn compile(blend: &Path) -> Check {
    let (catalog, user) = (Catalog::from(File::open(blend)?.schema().clone()), UserCrate::new("whole-blend"));
    user.write("blend.h", catalog.headers(Language::C, &[])?);
    succeed(c_compiler().args(["-fsyntax-only", "-Wall", "-x", "c"]).arg(user.path().join("blend.h")));
    user.write("blend.rs", catalog.headers(Language::Rust, &[])?);
    user.write(
        "build.rs",
        "fn main() { makesdna::Builder::new().header(\"blend.rs\").generate().unwrap(); }",
    );
    user.write(
        "src/lib.rs",
        "#![deny(warnings)]\nmod dna { include!(concat!(env!(\"OUT_DIR\"), \"/dna.rs\")); }",
    );
    succeed(&mut user.cargo("check"));
    Ok(())
}
