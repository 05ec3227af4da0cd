//! Compares what has elements: raw blocks, arrays, lists and maps.

use std::hash::{DefaultHasher, Hash, Hasher};

use dna_runtime::json::Printer;
use dna_runtime::value::{Kind, Selection};
use dna_runtime::{Result, ValueRef};
use serde_json::Value as Json;

use super::shown::{is_text, printed, quoted};
use super::walk::has_pointers;
use super::walk::{FEW, Step, Task, Walk};
use super::{align, ignored};

impl<'a> Walk<'a> {
    pub(super) fn maps(&mut self, (old, new, trail): Task<'a>) -> Result<()> {
        let [old, new] = [old, new].map(|map| map.entries().collect::<Vec<_>>());
        let key = |entry: &(ValueRef<'_>, _)| {
            let mut text = Vec::new();
            Printer::new(&mut text)
                .selection(Selection::One(entry.0))
                .ok()
                .map(|()| String::from_utf8_lossy(&text).into_owned())
        };
        let keys = [&old, &new].map(|entries| entries.iter().map(key).collect::<Vec<_>>());
        let Some(pairs) = align::by_name(&keys[0], &keys[1]) else {
            return {
                self.report(trail, "changed", Json::Null, "its keys cannot be read".into());
                Ok(())
            };
        };
        for (from, to) in pairs {
            let key =
                from.map_or_else(|| to.and_then(|to| keys[1][to].clone()), |from| keys[0][from].clone());
            let trail = self.step(trail, Step::Text(format!("[{}]", key.unwrap_or_default())));
            self.pair(from.map(|at| old[at].1), to.map(|at| new[at].1), trail)?;
        }
        Ok(())
    }

    fn pair(&mut self, old: Option<ValueRef<'a>>, new: Option<ValueRef<'a>>, trail: usize) -> Result<()> {
        match (old, new) {
            (Some(old), Some(new)) => {
                self.pending.push((old, new, trail));
                Ok(())
            }
            (Some(old), None) => self.one_sided("removed", old, trail),
            (None, new) => new.map_or(Ok(()), |new| self.one_sided("added", new, trail)),
        }
    }

    /// Whether a block of `char` is not a text.
    pub(super) fn is_binary(&self, (old, new, _): Task<'a>) -> bool {
        let is_block = |value: ValueRef<'_>, side| {
            let block =
                self.blend(side).zip(value.block_index()).and_then(|(blend, block)| blend.file.block(block));
            block.is_some_and(|block| {
                block.struct_type().is_none()
                    && (self.lengths[side].contains_key(&block.index()) || !is_text(value.bytes()))
            })
        };
        is_block(old, 0) || is_block(new, 1)
    }

    pub(super) fn raw(&mut self, (old, new, trail): Task<'a>) -> Result<()> {
        let used = |value: ValueRef<'a>, side: usize| {
            let len = value.block_index().and_then(|block| self.lengths[side].get(&block));
            value.try_bytes().map(|bytes| len.and_then(|&len| bytes.get(..len)).unwrap_or(bytes))
        };
        let (old, new) = (used(old, 0)?, used(new, 1)?);
        if old != new {
            let differing = || old.iter().zip(new).enumerate().filter(|(_, (old, new))| old != new);
            let detail = differing()
                .next()
                .map(|first| format!(", of which {} differ from byte {} on", differing().count(), first.0));
            self.report(
                trail,
                "changed",
                format!("{} bytes", old.len()).into(),
                format!("{} bytes{}", new.len(), detail.unwrap_or_default()).into(),
            );
        }
        Ok(())
    }

    pub(super) fn arrays(&mut self, task @ (old, new, trail): Task<'a>) -> Result<()> {
        if has_pointers(old) || has_pointers(new) {
            if let Some(block) = old.block_index().filter(|_| old.offset() == 0) {
                self.partners.entry(block).or_insert(new.block_index());
            }
            return self.elements(task);
        }
        self.met_in_new.extend(new.block_index());
        self.partners.extend(
            old.block_index()
                .filter(|block| !self.partners.contains_key(block))
                .map(|block| (block, new.block_index())),
        );
        let (counts, types) = (
            [old.count()?, new.count()?],
            [old, new].map(|array| (array.primitive(), array.struct_type().map(|ty| ty.id()))),
        );
        let is_alike =
            self.is_one_schema && types[0] == types[1] && counts[0] * new.size() == counts[1] * old.size();
        let (bytes, size) = ([old.try_bytes()?, new.try_bytes()?], old.size() / counts[0].max(1));
        if is_alike && bytes[0] == bytes[1] {
            return Ok(());
        } else if old.primitive().is_some() && old.size().max(new.size()) <= 8 * FEW {
            return if self.is_same(old, new)? { Ok(()) } else { self.changed(old, new, trail) };
        } else if counts[0].max(counts[1]) <= FEW {
            return self.elements(task);
        }
        let (mut first, mut count) = (Vec::new(), 0);
        for index in (0..counts[0].min(counts[1]))
            .filter(|at| !is_alike || bytes[0][at * size..][..size] != bytes[1][at * size..][..size])
        {
            let (old, new) = (old.index(index)?, new.index(index)?);
            if !self.is_same(old, new)? {
                count += 1;
                first.extend((count <= FEW / 4).then_some((index, old, new)));
            }
        }
        if counts[0] != counts[1] || count > first.len() {
            let detail =
                first.first().map(|first| format!(", of which {count} differ from [{}] on", first.0));
            let [old, new] = counts.map(|count| format!("{count} elements"));
            return {
                self.report(trail, "changed", old.into(), (new + &detail.unwrap_or_default()).into());
                Ok(())
            };
        }
        for (index, old, new) in first {
            let trail = self.step(trail, Step::Text(format!("[{index}]")));
            self.pending.push((old, new, trail));
        }
        Ok(())
    }

    /// A hash of an element's numbers and texts, and of those that it points to.
    fn signature(&mut self, value: ValueRef<'a>) -> Result<u64> {
        let (mut hasher, value) = (DefaultHasher::new(), value.follow()?);
        let Some(ty) = value.struct_type().filter(|_| value.kind() == Kind::Struct) else {
            printed(value).filter(|_| self.sides.is_none()).map(|json| json.to_string()).hash(&mut hasher);
            return Ok(hasher.finish());
        };
        for ((_, member), _) in
            value.members().zip(self.rules_of(ty, value).iter()).filter(|(_, rule)| !rule.is_ignored)
        {
            match member.follow()? {
                text if text.kind() == Kind::Text => text.text_bytes()?.hash(&mut hasher),
                number if number.primitive().is_some() && number.size() <= 8 * FEW => {
                    number.bytes().hash(&mut hasher)
                }
                _ => {}
            }
        }
        Ok(hasher.finish())
    }

    pub(super) fn elements(&mut self, (old, new, trail): Task<'a>) -> Result<()> {
        let is_list = old.kind() == Kind::List;
        let (old, new) =
            (old.elements()?.collect::<Result<Vec<_>>>()?, new.elements()?.collect::<Result<Vec<_>>>()?);
        let labels = |all: &[ValueRef<'a>], side| {
            all.iter().map(|&element| self.label(element, side)).collect::<Result<Vec<_>>>()
        };
        let labels = [labels(&old, 0)?, labels(&new, 1)?];
        let by_name = align::by_name(&labels[0], &labels[1]);
        let is_named = by_name.is_some();
        let pairs = match by_name {
            Some(pairs) => pairs,
            None if old.len() == new.len() && !is_list => {
                (0..old.len()).map(|at| (Some(at), Some(at))).collect()
            }
            None => {
                let mut signatures = |all: &[ValueRef<'a>]| {
                    all.iter().map(|&element| self.signature(element)).collect::<Result<Vec<_>>>()
                };
                align::by_content(&signatures(&old)?, &signatures(&new)?)
            }
        };
        let is_unordered = old
            .first()
            .and_then(|first| first.struct_type())
            .is_some_and(|ty| self.sides.is_some() && ignored::is_unordered(ty));
        if is_named
            && !is_unordered
            && !pairs.iter().filter(|pair| pair.0.is_some()).filter_map(|pair| pair.1).is_sorted()
        {
            let [old, new] = labels.each_ref().map(|all| {
                if all.len() <= FEW { all.clone().into() } else { format!("{} elements", all.len()).into() }
            });
            self.report(trail, "reordered", old, new);
        }
        if !is_named && !is_list && old.len().max(new.len()) > FEW {
            self.trails[trail].2 = self.trails[trail].2.or(Some(trail));
        }
        for (from, to) in pairs {
            let (old, new) = (from.map(|at| old[at]), to.map(|at| new[at]));
            let name = old.or(new).and_then(ValueRef::name).filter(|name| {
                is_named
                    && from
                        .map_or_else(|| to.map(|at| &labels[1][at]), |at| Some(&labels[0][at]))
                        .and_then(Option::as_deref)
                        == Some(name)
            });
            let step = name.map_or_else(
                || format!("[{}]", from.or(to).unwrap_or_default()),
                |name| format!("[{}]", quoted(&name)),
            );
            let trail = self.step(trail, Step::Text(step));
            self.pair(old, new, trail)?;
        }
        Ok(())
    }
}
