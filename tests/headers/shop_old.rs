// The first build of a shop. `shop_new.rs` has the next.

#[repr(C)]
pub struct Shop {
    pub shelf: Ptr<[Ware]>,
    pub cellar: Ptr<[Ware]>,
    pub sign: Sign,
    pub orders: ListBase,
    pub returns: ListBase,
    pub tags: Ptr<[Text<4>]>,
}

#[repr(C)]
pub struct Ware {
    pub id: u32,
    pub name: Text<8>,
    pub price: u16,
    pub sign: Sign,
}

#[repr(C)]
pub struct Sign {
    #[dna(default = 90.0)]
    pub degrees: f32,
}

#[repr(C)]
pub struct Order {
    pub next: Ptr<Order>,
    pub prev: Ptr<Order>,
    pub number: u32,
}
