#[repr(C)]
pub struct Save {
    pub player: Player,
    pub items: Ptr<[Item]>,
    pub quests: ListBase,
    /// Gone in the second version.
    pub cheats_used: u8,
}

#[repr(C)]
pub struct Player {
    pub name: Text<8>,
    #[dna(default = 100)]
    pub hp: i16,
    pub position: [f32; 2],
}

#[repr(C)]
pub struct Item {
    pub id: u16,
    pub count: u8,
}

#[repr(C)]
pub struct Quest {
    pub next: Ptr<Quest>,
    pub prev: Ptr<Quest>,
    pub title: Ptr<str>,
}
