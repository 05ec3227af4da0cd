#[repr(C)]
pub struct Shop {
    pub shelf: Ptr<[Ware]>,
    pub cellar: Ptr<[Ware]>,
    pub sign: Sign,
    pub orders: ListBase,
    pub returns: ListBase,
    pub tags: Ptr<[Text<8>]>,
}

#[repr(C)]
pub struct Ware {
    pub id: u32,
    pub name: Ptr<str>,
    pub price: Ptr<[u32]>,
    pub sign: Sign,
    #[dna(default = 7)]
    pub quality: u8,
    pub story: Ptr<Story>,
}

#[repr(C)]
pub struct Story {
    pub text: Ptr<str>,
    pub shop: Ptr<Shop>,
    pub again: Ptr<Story>,
}

#[repr(C)]
pub struct Sign {
    #[dna(default = 0.5, replaces = "degrees", with = to_turns)]
    pub turns: f64,
}

#[repr(C)]
pub struct Order {
    pub next: Ptr<Order>,
    pub prev: Ptr<Order>,
    pub number: u32,
    pub note: Ptr<str>,
}
