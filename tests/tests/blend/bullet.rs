//! Bullet's container, which shares all but its header with a .blend.

use dna_runtime::file::Format;
use dna_runtime::{Document, Endian, ErrorKind, File, PointerSize, Result};
use makesdna_tests::blend_writer::{FLAVOURS, bullet};
use makesdna_tests::json;

makesdna_tests::generated!(physics);

#[test]
fn paths_and_types_read_every_flavour() -> Result<()> {
    for (flavour, has_bare_tables) in FLAVOURS[..4].iter().zip([true, false, true, false]) {
        let file = File::from_vec(bullet(*flavour, has_bare_tables))?;
        assert_eq!((file.format(), file.version()), (Format::Bullet, 289));
        let paths = [
            "Body[\"ground\"].m_mass",
            "Body[*].m_base.m_shape.m_radius",
            "Body[0].m_materials[*].m_stiffness",
            "Shape[0].m_radius",
        ];
        assert_eq!(paths.map(|path| json(file.select(path))), ["2.0", "[0.5, 0.5]", "[0.25]", "0.5"]);
        assert_eq!(file.warnings().len(), 1);
        assert!(file.warnings()[0].contains("`Body`") && file.warnings()[0].contains("may be misread"));

        let doc = Document::from_file(file, physics::schema())?;
        let body = doc.get(doc.all::<physics::Body>()?[0])?;
        assert_eq!(
            (doc.get(body.m_base.m_name)?, doc.get(body.m_base.m_shape)?.m_radius, body.m_mass),
            ("ground", 0.5, 2.0)
        );
    }
    Ok(())
}

#[test]
fn values_can_change_but_not_blocks() -> Result<()> {
    let bytes = bullet(FLAVOURS[1], false);
    let mut file = File::from_bytes(&bytes)?;
    assert_eq!(
        (file.schema().pointer_size(), file.schema().endian(), file.to_bytes()?),
        (PointerSize::Four, Endian::Big, bytes.clone())
    );
    file.set("Shape[0].m_radius", 2)?;
    assert_eq!(
        file.set("Body[0].m_base.m_name", "a longer name").unwrap_err().kind(),
        ErrorKind::Unsupported
    );
    assert_eq!(crate::differences(&bytes, &file.to_bytes()?).len(), 1);
    assert!((0..bytes.len()).all(|len| File::from_bytes(&bytes[..len]).is_err()));
    Ok(())
}
