//! `#[derive(Dna)]`. Use it through the feature `derive` of `dna-runtime`.

mod bounds;
mod expand;
mod model;
mod options;

/// Lets a struct or an enum be saved, and loaded by any version of a program.
///
/// | attribute | on | meaning |
/// |---|---|---|
/// | `#[dna(stored_as = "old")]` | field, variant, type | The name in files, so that a rename keeps old data |
/// | `#[dna(default = VALUE)]` | field | Its value when a file lacks it. Otherwise that is its type's `Default` |
/// | `#[dna(default)]` | struct | Fields that a file lacks come from the struct's own `Default` |
/// | `#[dna(skip)]` | field | It is not stored, and loads as its default |
/// | `#[dna(rest)]` | a field of type `Rest` | It keeps the fields that this build does not know |
/// | `#[dna(other)]` | a variant with a `Rest` | It stands for the variants that this build does not know |
/// | `#[dna(with = module)]` | field | It is stored as what `module::to_stored` gives, and `module::from_stored` takes |
/// | `#[dna(replaces = "old", with = function)]` | field | It gets its value from a field that is gone |
/// | `#[dna(removed = "old")]` | type, variant | Old data of that name is let go, and the name is reserved |
#[proc_macro_derive(Dna, attributes(dna))]
pub fn derive_dna(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = syn::parse_macro_input!(input as syn::DeriveInput);
    model::Item::of(&input).map_or_else(syn::Error::into_compile_error, |item| expand::item(&item)).into()
}
