//! Paths into a fixed .blend and a fixed save file.

use std::sync::LazyLock;

use dna_runtime::{File, Value};

use super::{save, values};
use crate::blend_writer::{FLAVOURS, sample};

static BLEND: LazyLock<Vec<u8>> = LazyLock::new(|| sample(FLAVOURS[1]));

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "Object",
        "Object[\"Cube\"].loc[*]=1.5",
        "Object[0].loc=1,2,3",
        "Object[*].id.name=OBé",
        "Object[0].modifiers[\"B\\\"end\"].prev.level=-7",
        "Object[1].modifiers[99].next.next",
        "Object[0].mat[0].mvert[*].co[2]=1e300",
        "Object[0].weights[1]=NaN",
        "Object[1].parent.data.totvert=true",
        "Object[0].note=hi",
        "Save[0].items[*].rarity=Rare",
        "Save[0].items=no,list",
        "Save[0].pet.home.pet.path[1][0]=0",
        "Save[0].quests[0].seconds=4294967295",
    ];
    seeds.map(Vec::from).into()
}

fn value(text: &str) -> Value {
    if text.contains(',') {
        return Value::List(text.split(',').map(value).collect());
    }
    let number = text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float));
    number.or_else(|_| text.parse().map(Value::Bool)).unwrap_or_else(|_| Value::Text(text.into()))
}

pub fn run(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let (path, new) = text.split_once('=').unwrap_or((&text, "1"));
    let mut accepted = false;
    for original in [&BLEND, save::FIXTURE] {
        let mut file = File::from_bytes(original).unwrap();
        if let Ok(selected) = file.select(path).and_then(|selection| selection.into_vec()) {
            selected.into_iter().take(4).for_each(|value| values::read(value, &mut 10));
            accepted = true;
        }
        match file.set(path, value(new)) {
            Ok(_) => drop(File::from_vec(file.to_bytes().unwrap()).unwrap()),
            Err(_) => assert_eq!(file.decompressed(), original),
        }
    }
    accepted
}
