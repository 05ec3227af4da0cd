#[repr(C)]
pub struct Base {
    pub label: Text<4>,
    pub weight: f64,
}

#[repr(C)]
pub struct Board {
    pub path: Ptr<[[f32; 2]]>,
    pub fixed: [Text<4>; 2],
    pub titles: [Ptr<str>; 2],
    pub words: Ptr<[Text<4>]>,
    pub lines: Ptr<[Ptr<str>]>,
    pub points: Ptr<[Point]>,
    pub cards: ListBase,
}

#[repr(C)]
pub struct Card {
    pub next: Ptr<Card>,
    pub prev: Ptr<Card>,
    #[dna(default = 3)]
    pub rank: u8,
}

#[repr(C, packed)]
pub struct Tight {
    pub r#type: u8,
    pub base: Base,
}
