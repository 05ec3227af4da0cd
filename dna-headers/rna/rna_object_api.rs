impl Object {
    /// Moves it by an offset.
    pub fn translate(&mut self, #[rna(subtype = distance)] offset: [f32; 3]) {
        self.set_location([0, 1, 2].map(|axis| self.loc[axis] + offset[axis]));
    }
}
