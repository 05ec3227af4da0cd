#[rna(base = id)]
pub struct Object {
    parent: _,
    light: _,
    mesh: _,
    #[rna(member = loc, subtype = distance, soft_range = -100.0..=100.0, step = 0.1, update = moved)]
    location: _,
    #[rna(member = rot, subtype = angle, update = moved)]
    rotation: _,
    #[rna(soft_range = 0.01..=100.0, update = moved)]
    scale: _,
    /// Whether it is drawn.
    #[rna(member = flag, mask = OB_HIDDEN, invert)]
    visible: bool,
    /// What the editor is doing with it.
    #[rna(member = flag, items(Selected = OB_SELECTED, Locked = OB_LOCKED))]
    state: Flags,
}

fn moved(object: &mut Object) {
    super::rna_ID::touch(&mut object.id);
}
