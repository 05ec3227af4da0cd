pub struct Base {
    weight: _,
}
