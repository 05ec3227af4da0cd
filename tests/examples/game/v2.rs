#[repr(C)]
pub struct Save {
    pub player: Player,
    pub items: Ptr<[Item]>,
    pub quests: ListBase,
    /// Added.
    #[dna(default = 50)]
    pub gold: u32,
}

#[repr(C)]
pub struct Player {
    pub name: Text<8>,
    /// Renamed and widened.
    #[dna(default = 100, stored_as = "hp")]
    pub health: i32,
    pub position: [f32; 2],
}

#[repr(C)]
pub struct Item {
    pub id: u16,
    pub count: u8,
    /// Added.
    #[dna(default = 1.0)]
    pub durability: f32,
}

#[repr(C)]
pub struct Quest {
    pub next: Ptr<Quest>,
    pub prev: Ptr<Quest>,
    pub title: Ptr<str>,
}
