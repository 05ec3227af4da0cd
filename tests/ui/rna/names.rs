pub struct Shap {}

pub struct Base {
    weigth: _,
    label: _,
    #[rna(member = weight)]
    label: _,
    #[rna(rang = 0..=1)]
    weight: _,
}

pub struct Base {}

#[rna(base = base)]
pub struct Tight {
    #[rna(member = r#type)]
    weight: _,
}
