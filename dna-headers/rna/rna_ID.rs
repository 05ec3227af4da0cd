use dna_runtime::{Result, Text};

/// Data-block
pub struct ID {
    /// What a path picks it by.
    #[rna(get = name_without_code, set = rename, update = touch)]
    name: String,
    #[rna(read_only)]
    revision: _,
}

fn name_without_code(id: &ID) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(id.name.as_bytes().get(2..).unwrap_or_default())
}

fn rename(id: &mut ID, name: &str) -> Result<()> {
    let code = id.name.to_str().ok().and_then(|old| old.get(..2)).unwrap_or("ID");
    id.name = Text::new(&format!("{code}{name}"))?;
    Ok(())
}

pub(super) fn touch(id: &mut ID) {
    id.revision = id.revision.wrapping_add(1);
}
