//! A member order that needs less padding.

use dna_runtime::sdna::{Member, Struct};

use super::Catalog;

/// The size of a struct with these members.
fn size_of(members: &[Member<'_>], align: usize) -> usize {
    let place = |end: usize, member: &Member<'_>| {
        end.next_multiple_of(member.natural_align().min(align)) + member.size()
    };
    members.iter().fold(0, place).next_multiple_of(align)
}

impl Catalog {
    /// An order of a struct's members that makes it smaller, and its size then.
    ///
    /// List links and an embedded struct at the start stay there. There is none for a struct whose places
    /// depend on more than its members' types, or whose header is not known.
    pub fn smaller_order<'a>(&self, entry: Struct<'a>) -> Option<(Vec<Member<'a>>, usize)> {
        let (align, mut end) = (usize::from(entry.note().align), 0_usize);
        let is_plain =
            align > 0 && entry.parts().len() == 0 && entry.members().all(|member| member.sealed().is_none());
        let mut members: Vec<_> =
            entry.members().filter(|member| is_plain && !member.note().generated).collect();
        for member in &members {
            (end.next_multiple_of(member.natural_align().min(align)) == member.offset()).then_some(())?;
            end = member.range().end;
        }
        // A skipped member is stored as padding, but has a name of its own and is in use.
        members.retain(|member| !member.name().starts_with("_pad"));
        let fixed = match entry.base() {
            Some(base)
                if base.is_list_node() || entry.sdna().structs().any(|other| points_to(other, base)) =>
            {
                1
            }
            _ => 2 * usize::from(entry.is_list_node()),
        };
        members.get_mut(fixed..)?.sort_by_key(|member| std::cmp::Reverse(member.natural_align().min(align)));
        let size = (!members.is_empty()).then(|| size_of(&members, align))?;
        (size < entry.size()).then_some((members, size))
    }
}

fn points_to(owner: Struct<'_>, target: Struct<'_>) -> bool {
    owner.has_pointers()
        && owner.members().any(|member| member.is_pointer() && member.type_id() == target.type_id())
}
