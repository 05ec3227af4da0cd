//! The size and the alignment of a type.

use super::{Leaf, Resolved, Resolver};
use crate::diagnostic::Fault;
use crate::expr::Layer;
use crate::schema::Tail;
use crate::source::Span;
use crate::target::System;

#[derive(Clone, Copy)]
pub(super) struct Measure {
    pub size: usize,
    pub align: usize,
    /// The part of its alignment that attributes asked for.
    pub required: usize,
    pub depth: usize,
    pub tail: Tail,
    /// Whether a new value may have a byte that is not zero.
    pub has_default: bool,
}

impl Resolver<'_> {
    pub(super) fn measure(&mut self, ty: &Resolved, span: Span) -> Result<Measure, Fault> {
        let ((dimensions, element), widest) = (ty.split(), self.platform.widest);
        let plain = |size: usize| Measure {
            size,
            align: size.min(widest),
            required: 1,
            depth: 0,
            tail: Tail::Kept,
            has_default: false,
        };
        let mut one = match (element.first(), &ty.leaf) {
            (Some(Layer::Pointer(_)), _) => plain(self.platform.pointer_size.bytes()),
            (None, Leaf::Primitive(primitive)) => plain(primitive.size()),
            (None, Leaf::Enum(_, storage)) => Measure { has_default: true, ..plain(storage.size()) },
            (None, Leaf::Bool) => plain(1),
            (None, &Leaf::Sealed { size, align, .. }) => {
                Measure { align: align.into(), ..plain(size.into()) }
            }
            (None, &Leaf::Struct(index)) => {
                let inner = self.place(index, span)?;
                let (required, depth, tail) = (inner.required, inner.depth, inner.tail);
                Measure {
                    size: inner.size,
                    align: inner.align,
                    required,
                    depth,
                    tail,
                    has_default: inner.default.is_some(),
                }
            }
            (None, Leaf::Opaque(opaque)) => {
                let fault =
                    Fault::new(span, format!("this is `{}` here, which cannot be stored", opaque.name));
                return Err(fault.help("give the generic type an argument that can be stored"));
            }
            _ => return Err(Fault::new(span, "this type has no size").help("point to it instead")),
        };
        if let align @ 1.. = ty.align as usize {
            let can_lower = self.platform.system != System::Msvc;
            (one.align, one.required) =
                (if can_lower { align } else { one.align.max(align) }, one.required.max(align));
        }
        Ok(Measure { size: dimensions.fold(one.size, usize::saturating_mul), ..one })
    }
}
