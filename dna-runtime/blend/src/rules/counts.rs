//! The members that count arrays. Blender trusts those, and not the lengths of the blocks.

use dna_runtime::file::Block;
use dna_runtime::value::Kind;
use dna_runtime::{Result, ValueRef};

use super::edit::{Edit, describe, refusal};
use crate::members::int;

/// A struct, the members whose product is the count, what is added to that, and the paths of the arrays.
type Rule = (&'static str, &'static [&'static str], i128, &'static [&'static str]);

const RULES: &[Rule] = &[
    ("Mesh", &["totvert"], 0, &["mvert", "dvert", "vdata.layers[*].data"]),
    ("Mesh", &["totedge"], 0, &["medge", "edata.layers[*].data"]),
    ("Mesh", &["totloop"], 0, &["mloop", "ldata.layers[*].data"]),
    ("Mesh", &["totpoly"], 0, &["mpoly", "pdata.layers[*].data"]),
    ("Mesh", &["totpoly"], 1, &["poly_offset_indices"]),
    ("Mesh", &["totface"], 0, &["mface", "fdata.layers[*].data"]),
    ("Mesh", &["vdata.totlayer"], 0, &["vdata.layers"]),
    ("Mesh", &["edata.totlayer"], 0, &["edata.layers"]),
    ("Mesh", &["ldata.totlayer"], 0, &["ldata.layers"]),
    ("Mesh", &["pdata.totlayer"], 0, &["pdata.layers"]),
    ("Mesh", &["attribute_storage.dna_attributes_num"], 0, &["attribute_storage.dna_attributes"]),
    ("Mesh", &["totcol"], 0, &["mat"]),
    ("Curve", &["totcol"], 0, &["mat"]),
    ("MetaBall", &["totcol"], 0, &["mat"]),
    ("Object", &["totcol"], 0, &["mat", "matbits"]),
    ("AttributeArray", &["size"], 0, &["data"]),
    ("FCurve", &["totvert"], 0, &["bezt", "fpt"]),
    ("KeyBlock", &["totelem"], 0, &["data"]),
    ("Nurb", &["pntsu"], 0, &["bezt"]),
    ("Nurb", &["pntsu", "pntsv"], 0, &["bp"]),
    ("Lattice", &["pntsu", "pntsv", "pntsw"], 0, &["def", "dvert"]),
    ("PackedFile", &["size"], 0, &["data"]),
    ("PreviewImage", &["w[0]", "h[0]"], 0, &["rect[0]"]),
    ("PreviewImage", &["w[1]", "h[1]"], 0, &["rect[1]"]),
];

/// The count of a mesh's attributes of each `domain`, from 5.0 on.
const DOMAINS: [&str; 4] = ["totvert", "totedge", "totpoly", "totloop"];

/// The pointers at a path. There are none if this version lacks the member.
fn pointers<'a>(owner: ValueRef<'a>, path: &str) -> Vec<ValueRef<'a>> {
    let selected = owner.select(path).and_then(|selection| selection.into_vec()).unwrap_or_default();
    selected.into_iter().filter(|pointer| pointer.kind() == Kind::Pointer).collect()
}

/// The block and the size of an array, which are `None` and 0 for a null pointer.
fn extent(pointer: ValueRef<'_>) -> Result<(Option<usize>, usize)> {
    pointer.follow().map(|array| (array.block_index(), array.size()))
}

fn count_in(owner: ValueRef<'_>, members: &[&str], more: i128) -> Option<i128> {
    let product = members
        .iter()
        .try_fold(1_i128, |product, member| Some(product.saturating_mul(int(owner, member)?)))?;
    Some(if product == 0 { 0 } else { product + more })
}

/// An array that is there, with its path and its count.
type Counted<'a> = (ValueRef<'a>, &'static str, usize);

fn counted(block: Block<'_>) -> Result<Vec<Counted<'_>>> {
    let mut arrays = Vec::new();
    for &(_, members, more, paths) in RULES.iter().filter(|rule| rule.0 == block.type_name()) {
        let owner = block.value()?;
        let Some(count) =
            count_in(owner, members, more).map(|count| usize::try_from(count).unwrap_or(usize::MAX))
        else {
            continue;
        };
        for &path in paths {
            for pointer in pointers(owner, path) {
                arrays.extend(
                    Some((pointer.follow()?, path, count)).filter(|array| array.0.kind() != Kind::Null),
                );
            }
        }
    }
    Ok(arrays)
}

/// Says which arrays of a block are shorter than their count.
pub(crate) fn shortfalls(block: Block<'_>) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for (array, path, count) in counted(block)? {
        let found = if array.kind() == Kind::Bytes { array.size() } else { array.count()? };
        let name = block.type_name();
        faults.extend(
            (found < count)
                .then(|| format!("`{name}.{path}` has room for {found}, but its count is {count}")),
        );
    }
    Ok(faults)
}

/// For each raw array of a block, how many of its bytes count. An old release adds up to 3 stray ones.
pub(crate) fn used_lengths(block: Block<'_>) -> Result<Vec<(usize, usize)>> {
    let used = |(array, _, count): Counted<'_>| {
        let is_bytes = array.kind() == Kind::Text || block.type_name() == "PackedFile";
        let len = if is_bytes { count } else { array.size().checked_div(count)? * count };
        Some((array.block_index()?, len)).filter(|_| (len..len.saturating_add(4)).contains(&array.size()))
    };
    Ok(counted(block)?.into_iter().filter_map(used).collect())
}

pub(crate) fn check(edit: &mut Edit<'_>, block: Block<'_>) -> Result<()> {
    for &(_, members, more, paths) in RULES.iter().filter(|rule| rule.0 == block.type_name()) {
        let (owner, old) = (block.value()?, edit.old(block));
        let count_in = |owner| count_in(owner, members, more);
        let (Some(count), old_count) = (count_in(owner), old.and_then(count_in)) else { continue };
        let (name, mut has_array) = (members.join("` times `"), false);
        for path in paths {
            let before =
                old.iter().flat_map(|&old| pointers(old, path)).map(extent).collect::<Result<Vec<_>>>()?;
            for (position, pointer) in pointers(owner, path).into_iter().enumerate() {
                let (array, now) = (pointer.follow()?, extent(pointer)?);
                let was = before.iter().find(|was| was.0 == now.0).or(before.get(position)).copied();
                edit.counted.extend(now.0);
                has_array |= now.0.is_some();
                // Several versions leave some of these null.
                let stays_null = now.0.is_none() && was.is_none_or(|was| was.0.is_none());
                if stays_null || (was == Some(now) && old_count == Some(count)) {
                    continue;
                }
                let is_typed = array.struct_type().is_some() || !path.ends_with("data");
                let size = match old_count.zip(was).filter(|&(count, was)| count > 0 && was.1 > 0) {
                    _ if block.type_name() == "PackedFile" => Some(1),
                    _ if is_typed => array.size().checked_div(array.count()?),
                    Some((count, was)) => Some(was.1 / count as usize),
                    None => usize::try_from(count).ok().and_then(|count| now.1.checked_div(count)),
                };
                let spare = now.1 as i128 - count.saturating_mul(size.unwrap_or(1).max(1) as i128);
                // An old raw block may be up to 3 bytes longer than its array.
                if count < 0
                    || !(spare == 0 || ((was == Some(now) || old.is_none()) && (0..4).contains(&spare)))
                {
                    let (path, found) =
                        (path.replace('*', &position.to_string()), now.1 / size.unwrap_or(1).max(1));
                    return Err(refusal(
                        block,
                        format!(
                            "`{name}` calls for a length of {count}, but `{path}` has {found}: change both"
                        ),
                    ));
                }
            }
        }
        if count > 0
            && old_count != Some(count)
            && !has_array
            && !DOMAINS.contains(&members[0])
            && block.type_name() != "Nurb"
        {
            return Err(refusal(
                block,
                format!("`{name}` calls for a length of {count}, but `{}` is null", paths[0]),
            ));
        }
    }
    if block.type_name() == "Mesh" { check_attributes(edit, block) } else { Ok(()) }
}

fn check_attributes(edit: &Edit<'_>, block: Block<'_>) -> Result<()> {
    let (mesh, old) = (block.value()?, edit.old(block));
    let Ok(attributes) = mesh.get("attribute_storage.dna_attributes") else { return Ok(()) };
    for attribute in attributes.elements()? {
        let (attribute, domain) = attribute.map(|attribute| (attribute, int(attribute, "domain")))?;
        let (Some(member), Some(size)) =
            (domain.and_then(|at| DOMAINS.get(at as usize)), int(attribute, "data.size"))
        else {
            continue;
        };
        let (count, data) = (int(mesh, member).unwrap_or(0), attribute.get("data")?.follow()?);
        let is_changed = edit.is_changed(attribute)
            || edit.is_changed(data)
            || old.and_then(|old| int(old, member)) != Some(count);
        if is_changed && size != count {
            let name = attribute.name().unwrap_or_default();
            return Err(refusal(
                block,
                format!(
                    "`{member}` is {count}, but the attribute {name:?} has the `size` {size}: change both"
                ),
            ));
        }
    }
    Ok(())
}

/// Says so where an array changed its length, and no rule knows what counts it.
pub(crate) fn note_uncounted(edit: &mut Edit<'_>, blocks: &[Block<'_>]) {
    for &block in blocks.iter().filter(|block| block.is_changed() && block.type_name() != "char") {
        if edit.old(block).is_some()
            && !edit.counted.contains(&block.index())
            && edit.is_resized(block.index())
        {
            edit.notices.push(format!(
                "an array of {} changed its length: if a member counts it, set that too",
                describe(block)
            ));
        }
    }
}
