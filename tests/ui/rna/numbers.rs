pub struct Shape {
    #[rna(range = 0..=200)]
    flag: _,
    #[rna(member = flag, bit = 8)]
    ninth: bool,
    #[rna(range = 1.0..=0.0)]
    matrix: _,
    #[rna(range = 5..=MAX_LEVEL)]
    level: _,
    #[rna(items(Line = 5))]
    mode: _,
    #[rna(range = 0..=10, soft_range = 0..=11)]
    updates: _,
    #[rna(member = flag, items(Big = 256))]
    set: Flags,
}
