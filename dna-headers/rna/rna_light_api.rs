impl Light {
    /// Multiplies the power by two for each stop, and returns the new power.
    pub fn expose(&mut self, #[rna(range = -20.0..=20.0)] stops: f32) -> f32 {
        self.set_power(self.power * stops.exp2());
        self.power
    }
}
