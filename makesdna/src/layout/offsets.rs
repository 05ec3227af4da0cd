//! Where a compiler puts each member and each bit-field.

/// Whose rules apply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Convention {
    /// gcc, clang and rustc. On Arm a bit-field without a name aligns its struct too.
    SystemV {
        unnamed_bits_align: bool,
    },
    /// gcc with Microsoft's bit-fields.
    MinGw,
    Msvc,
}

/// What a member asks for, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub size: usize,
    /// Its type's alignment.
    pub align: usize,
    /// The part of that which an attribute asked for, and which Microsoft's packing does not undo.
    pub required: usize,
    /// From an attribute on the member itself, or 0.
    pub explicit: usize,
    pub packed: bool,
}

pub(super) struct Offsets {
    convention: Convention,
    is_union: bool,
    /// The most that a member is aligned to.
    limit: Option<usize>,
    /// The first free bit. In a union, the end of the longest member.
    end: usize,
    /// Under Microsoft's rules, the size of the integer that the last bit-field is in, and its free bits.
    unit: Option<(usize, usize)>,
    pub align: usize,
    pub required: usize,
}

impl Offsets {
    pub fn new(convention: Convention, is_union: bool, limit: Option<usize>) -> Self {
        Self { convention, is_union, limit, end: 0, unit: None, align: 1, required: 1 }
    }

    /// The bytes that are in use.
    pub fn end(&self) -> usize {
        self.end.div_ceil(8)
    }

    /// Lets what follows start here.
    pub fn rewind(&mut self, offset: usize) {
        self.end = 8 * offset;
    }

    fn limited(&self, align: usize) -> usize {
        self.limit.map_or(align, |limit| align.min(limit))
    }

    pub fn align_of(&self, demand: Demand) -> usize {
        let own = if demand.packed { 1 } else { demand.align };
        match self.convention {
            Convention::Msvc => self.limited(own).max(demand.required).max(demand.explicit),
            _ => self.limited(own.max(demand.explicit)),
        }
    }

    /// Takes `bits` at the next multiple of `align` bits, and returns where they start.
    fn take(&mut self, align: usize, bits: usize) -> usize {
        // Every alignment is a power of two, which spares a division for each member.
        let start = if self.is_union { 0 } else { (self.end + align - 1) & !(align - 1) };
        self.end = self.end.max(start + bits);
        start
    }

    /// After Microsoft's bit-fields, gcc may overlook an attribute that aligns the next member, and clang does not.
    pub fn is_disputed(&self, demand: Demand) -> bool {
        let start = |demand| self.end().next_multiple_of(self.align_of(demand));
        let follows_bits = self.convention == Convention::MinGw && self.unit.is_some() && !self.is_union;
        follows_bits && start(demand) != start(Demand { explicit: 0, ..demand })
    }

    /// Returns the member's offset.
    pub fn member(&mut self, demand: Demand) -> usize {
        let align = self.align_of(demand);
        (self.unit, self.align) = (None, self.align.max(align));
        self.required = self.required.max(demand.required).max(demand.explicit);
        self.take(8 * align, 8 * demand.size) / 8
    }

    /// Returns the bit-field's offset in bits.
    pub fn bit_field(&mut self, demand: Demand, width: usize, is_named: bool) -> usize {
        match self.convention {
            Convention::SystemV { unnamed_bits_align } => {
                self.system_v(demand, width, is_named || unnamed_bits_align)
            }
            Convention::MinGw | Convention::Msvc => self.microsoft(demand, width),
        }
    }

    /// A bit-field takes the next free bits, unless it would then cross a boundary of its type.
    fn system_v(&mut self, demand: Demand, width: usize, aligns_struct: bool) -> usize {
        let align = match (width, self.limit) {
            (0, _) => demand.align.max(demand.explicit),
            (_, Some(_)) => self.limited(demand.align.max(demand.explicit)),
            (_, None) => self.align_of(demand),
        };
        if aligns_struct {
            self.align = self.align.max(align);
        }
        let asked = (8 * self.limited(demand.explicit)).max(1);
        let crosses = self.end.next_multiple_of(asked) % (8 * demand.align) + width > 8 * demand.size;
        let moves = width == 0 || (crosses && self.limit.is_none() && !demand.packed);
        self.take(if moves { 8 * align } else { asked }, width)
    }

    /// A bit-field shares an integer only with neighbours whose type has the same size.
    fn microsoft(&mut self, demand: Demand, width: usize) -> usize {
        let (align, bits, is_gcc) =
            (self.align_of(demand), 8 * demand.size, self.convention == Convention::MinGw);
        let previous = self.unit.take();
        let same_size = previous.filter(|unit| unit.0 == demand.size && !self.is_union);
        if width == 0 && (previous.is_none() || (is_gcc && self.is_union)) {
            return self.end;
        }
        match (is_gcc, width) {
            (true, 0) => self.align = self.align.max(self.limited(demand.align)),
            (false, _) if self.is_union || same_size.is_some_and(|unit| (1..=unit.1).contains(&width)) => {}
            _ => self.align = self.align.max(align),
        }
        if let Some((size, free)) = same_size.filter(|unit| (1..=unit.1).contains(&width)) {
            self.unit = Some((size, free - width));
            return self.end - free;
        }
        self.unit = (width > 0).then_some((demand.size, bits - width));
        let taken = match (self.is_union, is_gcc) {
            (true, true) => width,
            (false, _) if width == 0 => 0,
            _ => bits,
        };
        self.take(if is_gcc && same_size.is_some() { 8 } else { 8 * align }, taken)
    }
}
