use dna_runtime::Ptr;

impl Figure {
    pub fn top_owner(&self) -> Ptr<Self> {
        self.owner.cast()
    }

    pub fn describe(&self, prefix: &str, layer: Layer, #[rna(range = 1..=3)] times: u8) -> String {
        format!("{prefix}{layer:?}").repeat(times.into())
    }
}

impl Base {
    pub fn first_only(_: &mut dna_runtime::Document, _: Ptr<Self>) {}

    pub fn reset(&mut self) {
        self.weight = 0.5;
    }
}
