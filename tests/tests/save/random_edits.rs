//! Two builds take turns to edit, undo and save one document at random, and a plain model says what it must hold.

use dna_runtime::document::{Checkpoint, SaveOptions};
use dna_runtime::file::Compression;
use dna_runtime::{Document, Endian, PointerSize, Result, Text, Value};
use proptest::prelude::*;

use crate::shop::{new, old, stocked};

#[derive(Clone, Debug, PartialEq)]
struct Ware {
    id: u32,
    name: String,
    quality: u8,
    turns: f64,
    story: Option<String>,
}

/// The shelf and the cellar, and the number and the note of each order.
#[derive(Clone, Debug, PartialEq)]
struct Model {
    wares: [Vec<Ware>; 2],
    orders: Vec<(u32, String)>,
}

const PLACES: [&str; 2] = ["Shop[0].shelf", "Shop[0].cellar"];

/// What the new build finds in these bytes.
fn read(bytes: &[u8]) -> Result<Model> {
    let doc = Document::from_bytes(bytes, new::schema())?;
    let shop: &new::Shop = doc.get(doc.root()?)?;
    let text = |pointer| doc.get::<str>(pointer).unwrap().to_owned();
    let wares = [shop.shelf, shop.cellar].map(|wares| {
        let story = |ware: &new::Ware| doc.get(ware.story).ok().map(|story| text(story.text));
        let wares = doc.get(wares).unwrap().iter();
        wares
            .map(|ware| Ware {
                id: ware.id,
                name: text(ware.name),
                quality: ware.quality,
                turns: ware.sign.turns,
                story: story(ware),
            })
            .collect()
    });
    let orders = doc
        .list::<new::Order>(&shop.orders)
        .map(|order| doc.get(order?).map(|order| (order.number, text(order.note))));
    Ok(Model { wares, orders: orders.collect::<Result<_>>()? })
}

/// The edits that both builds make alike through their own types. `at` is below the length, if that is not 0.
macro_rules! typed_edit {
    ($build:ident, $doc:ident, $model:ident, $kind:expr, $side:ident, $at:ident, $n:ident) => {{
        let root = $doc.root::<$build::Shop>()?;
        let shop = *$doc.get(root)?;
        let (here, there, wares) =
            ([shop.shelf, shop.cellar][$side], [shop.cellar, shop.shelf][$side], &mut $model.wares);
        match $kind {
            0 => {
                $doc.array_mut(here)?.sort_by_key(|ware| ware.id);
                wares[$side].sort_by_key(|ware| ware.id);
            }
            1 => {
                $doc.array_mut(here)?.retain(|ware| ware.id % 5 != $n % 5);
                wares[$side].retain(|ware| ware.id % 5 != $n % 5);
            }
            2 => {
                $doc.for_each_mut(|ware: &mut $build::Ware| ware.id += 1)?;
                wares.iter_mut().flatten().for_each(|ware| ware.id += 1);
            }
            3 => {
                let order = $doc.alloc($build::Order { number: $n, ..Default::default() });
                $doc.list_mut(root, |shop| &mut shop.orders).push_front(order)?;
                $model.orders.insert(0, ($n, String::new()));
            }
            4 if !$model.orders.is_empty() => {
                let at = $n as usize % $model.orders.len();
                let order = $doc.list::<$build::Order>(&shop.orders).nth(at).unwrap()?;
                $doc.list_mut(root, |shop| &mut shop.orders).remove(order)?;
                $doc.free(order)?;
                $model.orders.remove(at);
            }
            _ if wares[$side].is_empty() => {}
            5 => ($doc.array_mut(here)?[$at].id, wares[$side][$at].id) = ($n, $n),
            6 => {
                let record = $doc.array_mut(here)?.take($at)?;
                $doc.array_mut(there)?.put(0, record)?;
                let moved = wares[$side].remove($at);
                wares[1 - $side].insert(0, moved);
            }
            7 => {
                $doc.array_mut(here)?.duplicate($at)?;
                wares[$side].push(wares[$side][$at].clone());
            }
            _ => {
                $doc.array_mut(here)?.swap(0, $at)?;
                wares[$side].swap(0, $at);
            }
        }
    }};
}

struct Run {
    doc: Document,
    is_old: bool,
    model: Model,
    checkpoints: Vec<(Checkpoint, Model)>,
}

impl Run {
    fn step(&mut self, kind: u8, side: usize, n: u32) -> Result<()> {
        let (doc, model) = (&mut self.doc, &mut self.model);
        let (len, at) = (model.wares[side].len(), n as usize % model.wares[side].len().max(1));
        let ware = format!("{}[{at}]", PLACES[side]);
        match kind {
            0..=8 if self.is_old => typed_edit!(old, doc, model, kind, side, at, n),
            0..=8 => typed_edit!(new, doc, model, kind, side, at, n),
            9 if self.is_old => {
                let (shop, name) = (*doc.get(doc.root::<old::Shop>()?)?, format!("w{n}"));
                let added = old::Ware {
                    id: n,
                    name: Text::new(&name)?,
                    sign: old::Sign { degrees: 720.0 },
                    ..Default::default()
                };
                doc.array_mut([shop.shelf, shop.cellar][side])?.insert(at, added)?;
                model.wares[side].insert(at, Ware { id: n, name, quality: 7, turns: 2.0, story: None });
            }
            9 => {
                doc.push(PLACES[side], Value::members([("id", n.into()), ("name", "by path".into())]))?;
                model.wares[side].push(Ware {
                    id: n,
                    name: "by path".into(),
                    quality: 7,
                    turns: 0.5,
                    story: None,
                });
            }
            10 if len > 0 => {
                model.wares[side][at].name = "x".repeat(n as usize % 20);
                doc.set(&format!("{ware}.name"), &*model.wares[side][at].name)?;
            }
            11 if len > 0 => doc.remove(&ware).map(|()| drop(model.wares[side].remove(at)))?,
            12 if len > 0 && self.is_old => {
                let shop = *doc.get(doc.root::<old::Shop>()?)?;
                model.wares[side][at].name = format!("t{n}");
                doc.array_mut([shop.shelf, shop.cellar][side])?[at].name.set(&model.wares[side][at].name)?;
            }
            13 => {
                doc.set("Shop[0].orders[*].note", format!("note {n}"))?;
                model.orders.iter_mut().for_each(|order| order.1 = format!("note {n}"));
            }
            14 => _ = doc.collect_garbage()?,
            15 => self.checkpoints.push((doc.checkpoint(), model.clone())),
            16 if !self.checkpoints.is_empty() => {
                let (checkpoint, then) = &self.checkpoints[n as usize % self.checkpoints.len()];
                *model = doc.restore(checkpoint).map(|()| then.clone())?;
            }
            17 => {
                let foreign = SaveOptions::new()
                    .endian(Endian::Big)
                    .pointer_size(PointerSize::Four)
                    .compression(Compression::Zstd);
                let bytes =
                    doc.to_bytes_with(if n.is_multiple_of(3) { foreign } else { SaveOptions::new() })?;
                self.is_old = side == 0;
                *doc = Document::from_bytes(&bytes, if self.is_old { old::schema() } else { new::schema() })?;
                self.checkpoints.clear();
            }
            18 => assert_eq!(doc.value(PLACES[side])?.count()?, len),
            _ => assert_eq!(read(&doc.to_bytes()?)?, *model),
        }
        Ok(())
    }
}

proptest! {
    #![proptest_config(makesdna_tests::seeded::config(300))]

    #[test]
    fn no_run_of_edits_checkpoints_and_saves_loses_a_value(steps in prop::collection::vec((0..20_u8, 0..2_usize, 0..1000_u32), 1..60)) {
        let bytes = stocked().unwrap().0.to_bytes().unwrap();
        let (doc, model) = (Document::from_bytes(&bytes, old::schema()).unwrap(), read(&bytes).unwrap());
        let mut run = Run { doc, is_old: true, model, checkpoints: Vec::new() };
        for (kind, side, n) in steps {
            run.step(kind, side, n).unwrap();
        }
        prop_assert_eq!(read(&run.doc.to_bytes().unwrap()).unwrap(), run.model);
    }
}
