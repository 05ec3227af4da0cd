/// Reordered.
#[repr(C)]
pub struct Save {
    #[dna(default = 50)]
    pub gold: u64,
    pub quests: ListBase,
    /// A new struct behind a new pointer.
    pub pet: Ptr<Pet>,
    pub items: Ptr<[Item]>,
    pub player: Player,
}

/// Reordered, with a longer name and a third, more exact, coordinate.
#[repr(C)]
pub struct Player {
    pub position: [f64; 3],
    #[dna(default = 100, stored_as = "hp")]
    pub health: i32,
    pub name: Text<32>,
}

#[repr(C)]
pub struct Item {
    #[dna(default = 1.0)]
    pub durability: f32,
    pub count: u32,
    pub id: u16,
    pub rarity: Rarity,
}

#[repr(u8)]
pub enum Rarity {
    Common = 0,
    Rare = 1,
}

#[repr(C)]
pub struct Quest {
    pub next: Ptr<Quest>,
    pub prev: Ptr<Quest>,
    pub title: Ptr<str>,
}

/// A second kind of node in the list of quests.
#[repr(C)]
pub struct TimedQuest {
    pub next: Ptr<Quest>,
    pub prev: Ptr<Quest>,
    pub seconds: u32,
}

#[repr(C)]
pub struct Pet {
    pub name: Ptr<str>,
    /// Closes a cycle.
    pub home: Ptr<Save>,
    pub path: Ptr<[[f32; 2]]>,
}
