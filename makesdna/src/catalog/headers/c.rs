//! A schema as a C header. What plain C cannot say is there for makesdna alone.

use std::fmt::Write;

use dna_runtime::internal::Number;
use dna_runtime::sdna::{Member, Primitive, Struct};

use super::{Named, Writer, comment_safe, differing_default, packing, widest};
use crate::catalog::values::Tree;
use crate::emit::names::{Unique, c_name};

pub(super) const DEFAULT_MACRO: &str = "#ifdef __MAKESDNA__\n#  define DNA_DEFAULT(...) = __VA_ARGS__\n#else\n#  define DNA_DEFAULT(...)\n#endif\n\n";

/// Its bits, counted from the start of its struct.
fn extent(member: Member<'_>) -> std::ops::Range<usize> {
    member.bit_range().unwrap_or(8 * member.offset()..8 * member.range().end)
}

impl<'a> Writer<'a> {
    /// C cannot give an enum a width, and has one namespace for all items.
    pub(super) fn c_enums(&mut self, taken: &mut Unique) {
        for (&(_, storage), (name, entry)) in &self.enums {
            let (mut own, mut plain) = (String::new(), String::new());
            for (item, value) in &entry.items {
                let value = literal(&Tree::Number(Number::Int(*value), storage));
                let is_distinct = !item.contains(char::is_lowercase) && !taken.has(item);
                let constant =
                    taken.take(c_name(&if is_distinct { item.clone() } else { format!("{name}_{item}") }));
                _ = (
                    writeln!(own, "  {} = {value},", c_name(item)),
                    writeln!(plain, "  {constant} = {value},"),
                );
            }
            let (storage, plain) =
                (storage.c_name(), if plain.is_empty() { plain } else { format!("enum {{\n{plain}}};\n") });
            _ = writeln!(
                self.out,
                "\n#ifdef __MAKESDNA__\nenum class {name} : {storage} {{\n{own}}};\n#else\ntypedef {storage} {name};\n{plain}#endif"
            );
        }
    }

    pub(super) fn c_struct(&mut self, entry: Struct<'a>) {
        let (name, keyword) = (self.types[entry.stored_name()].clone(), keyword(entry));
        let pack = packing(entry);
        self.out.push('\n');
        pack.inspect(|pack| _ = writeln!(self.out, "#pragma pack(push, {pack})"));
        self.doc("", entry, None);
        if name != entry.stored_name() {
            _ = writeln!(self.out, "/// @stored_as {}", comment_safe(entry.stored_name()));
        }
        let is_raised = entry.align() > widest(entry).min(pack.unwrap_or(usize::MAX));
        let aligned =
            if is_raised { format!(" __attribute__((aligned({})))", entry.align()) } else { String::new() };
        _ = writeln!(self.out, "typedef {keyword}{aligned} {name} {{");
        let holders: Vec<_> = entry.members().filter(|member| member.holds_arms()).collect();
        // An arm counts as lying where its union starts, so that the arms keep their order.
        let place = |&(member, ..): &Named<'_>| {
            let union =
                holders.iter().find(|holder| entry.is_union() || holder.range().contains(&member.offset()));
            union.map_or(member.offset(), |holder| holder.offset())
        };
        let mut members = self.members(entry);
        // A member without a size can lie in the middle of padding.
        members.retain(|member| !member.0.note().generated || entry.parts().len() == 0);
        members.sort_by_key(place);
        let (mut members, mut end) = (members.into_iter().peekable(), 0);
        for &holder in &holders {
            let before: Vec<_> =
                std::iter::from_fn(|| members.next_if(|next| place(next) < holder.offset())).collect();
            end = self.c_members(entry, &before, end, "  ");
            let arms: Vec<_> =
                std::iter::from_fn(|| members.next_if(|next| place(next) == holder.offset())).collect();
            self.c_gap(end..8 * holder.offset(), "  ");
            self.c_union(entry, holder, &arms);
            end = 8 * holder.range().end;
        }
        let rest: Vec<_> = members.collect();
        end = self.c_members(entry, &rest, end, "  ");
        if end.div_ceil(8).next_multiple_of(entry.align()) < entry.size() && entry.parts().len() > 0 {
            self.c_gap(end..8 * entry.size(), "  ");
        }
        _ = writeln!(self.out, "}} {name};");
        pack.inspect(|_| self.out += "#pragma pack(pop)\n");
    }

    /// Arms that follow each other share an anonymous struct.
    fn c_union(&mut self, entry: Struct<'a>, holder: Member<'a>, arms: &[Named<'a>]) {
        let (start, is_whole) = (8 * holder.offset(), entry.is_union());
        let indent = if is_whole { "  " } else { "    " };
        self.out += if is_whole { "" } else { "  union {\n" };
        for run in arms.chunk_by(|a, b| extent(a.0).end <= extent(b.0).start && extent(b.0).start > start) {
            if run.len() == 1 && extent(run[0].0).start == start {
                self.c_members(entry, run, start, indent);
            } else {
                _ = writeln!(self.out, "{indent}struct {{");
                self.c_members(entry, run, start, &format!("{indent}  "));
                _ = writeln!(self.out, "{indent}}};");
            }
        }
        if arms.iter().all(|arm| arm.0.range().end < holder.range().end) {
            self.c_gap(0..8 * holder.size(), indent);
        }
        self.out += if is_whole { "" } else { "  };\n" };
    }

    /// `end` is the first free bit, and so is the result.
    fn c_members(&mut self, entry: Struct<'a>, members: &[Named<'a>], mut end: usize, indent: &str) -> usize {
        for (member, name, stored) in members {
            let place = extent(*member);
            self.c_gap(
                if member.bit_range().is_some() { end } else { end.next_multiple_of(8) }..place.start,
                indent,
            );
            end = end.max(place.end);
            self.doc(indent, entry, Some(*member));
            stored
                .inspect(|stored| _ = writeln!(self.out, "{indent}/// @stored_as {}", comment_safe(stored)));
            let default =
                differing_default(entry, *member).map(|tree| format!(" DNA_DEFAULT({})", literal(&tree)));
            _ = writeln!(
                self.out,
                "{indent}{}{};",
                self.c_declaration(*member, name),
                default.unwrap_or_default()
            );
        }
        end
    }

    /// Fills bits that nothing is declared in.
    fn c_gap(&mut self, bits: std::ops::Range<usize>, indent: &str) {
        let head = bits.len().min(bits.start.wrapping_neg() % 8);
        let (bytes, tail) = ((bits.len() - head) / 8, (bits.len() - head) % 8);
        for (len, is_bytes) in
            [(head, false), (bytes, true), (tail, false)].into_iter().filter(|piece| piece.0 > 0)
        {
            self.gaps += 1;
            _ = if is_bytes {
                writeln!(self.out, "{indent}char _pad_gap{}[{len}];", self.gaps)
            } else {
                writeln!(self.out, "{indent}uint8_t : {len};")
            };
        }
    }

    fn c_declaration(&self, member: Member<'_>, name: &str) -> String {
        let mut dimensions = member.dimensions();
        let base = match (member.primitive_type(), self.types.get(member.stored_type_name()), member.sealed())
        {
            (.., Some(sealed)) => {
                dimensions = &dimensions[..dimensions.len() - 1];
                sealed.kind.name().into()
            }
            _ if member.is_bool() => "bool".into(),
            (Some(primitive), ..) => match member.enumeration() {
                Some(entry) => self.enums[&(entry.name.as_str(), primitive)].0.clone(),
                None => primitive.c_name().into(),
            },
            (_, Some(name), _) => format!("{} {name}", member.struct_type().map_or("struct", keyword)),
            _ => String::from("void"),
        };
        let prefix: String = member.declarator().chars().take_while(|c| "*(".contains(*c)).collect();
        let dimensions: String = dimensions.iter().map(|len| format!("[{len}]")).collect();
        let suffix = match member.bit_range() {
            Some(bits) => format!(" : {}", bits.len()),
            None => if member.is_function_pointer() { ")(void)" } else { "" }.into(),
        };
        format!("{base} {prefix}{name}{dimensions}{suffix}")
    }
}

pub(super) fn keyword(entry: Struct<'_>) -> &'static str {
    if entry.is_union() { "union" } else { "struct" }
}

fn literal(tree: &Tree<'_>) -> String {
    let list = |items: Vec<String>| format!("{{{}}}", items.join(", "));
    match *tree {
        Tree::Number(Number::Int(n), _) if n == i64::MIN.into() => "INT64_MIN".into(),
        Tree::Number(Number::Int(n), _) => format!("{n}{}", if n > i64::MAX.into() { "u" } else { "" }),
        Tree::Number(Number::Float(x), _) if x.is_nan() => "NAN".into(),
        Tree::Number(Number::Float(x), _) if x.is_infinite() => {
            if x > 0.0 { "INFINITY" } else { "-INFINITY" }.into()
        }
        Tree::Number(Number::Float(x), Primitive::F32) => format!("{:?}f", x as f32),
        Tree::Number(Number::Float(x), _) => format!("{x:?}"),
        Tree::Text(text) => {
            // Octal, since a hexadecimal escape would run on into the next letter. `?` can start a trigraph.
            let escape = |byte: u8| match byte {
                b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).into(),
                _ => format!("\\{byte:03o}"),
            };
            format!("\"{}\"", text.bytes().map(escape).collect::<String>())
        }
        Tree::List(ref items) => list(items.iter().map(literal).collect()),
        Tree::Struct(_, ref members) => list(
            members.iter().map(|(name, value)| format!(".{} = {}", c_name(name), literal(value))).collect(),
        ),
    }
}
