use bytemuck::{Pod, Zeroable};

use crate::geometry::Bounds;

/// Children in a node.
pub const WIDTH: usize = 4;
/// Set in a link to a leaf, whose other bits are a shape's slot or a triangle pack's index.
pub const LEAF: u32 = 1 << 31;
/// A link to nothing.
pub const EMPTY: u32 = u32::MAX;

/// Up to four children, their boxes side by side for SIMD. `shaders/bvh.wgsl` reads it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Node {
    /// Min x, y, z, then max x, y, z.
    pub sides: [[f32; WIDTH]; 6],
    pub links: [u32; WIDTH],
    /// Kept only in a scene's own tree.
    pub summary: Summary,
    pub padding: [u32; 2],
}

/// What a query needs in order to skip a whole subtree.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    /// Every layer that occurs.
    pub layers: u32,
    /// The largest draw order.
    pub order: i32,
}

impl Summary {
    pub const NOTHING: Self = Self { layers: 0, order: i32::MIN };

    pub fn union(self, other: Self) -> Self {
        Self { layers: self.layers | other.layers, order: self.order.max(other.order) }
    }
}

/// One lane of a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Child {
    pub link: u32,
    pub bounds: Bounds,
}

impl Child {
    pub const NONE: Self = Self { link: EMPTY, bounds: Bounds::EMPTY };
}

impl Node {
    pub fn new(children: &[Child]) -> Self {
        let mut node = Self { summary: Summary::NOTHING, ..Self::zeroed() };
        for lane in 0..WIDTH {
            node.set_child(lane, children.get(lane).copied().unwrap_or(Child::NONE));
        }
        node
    }

    pub fn child(&self, lane: usize) -> Child {
        let corner = |first: usize| [0, 1, 2].map(|axis| self.sides[first + axis][lane]);
        Child { link: self.links[lane], bounds: Bounds { min: corner(0), max: corner(3) } }
    }

    pub fn set_child(&mut self, lane: usize, child: Child) {
        self.links[lane] = child.link;
        for axis in 0..3 {
            self.sides[axis][lane] = child.bounds.min[axis];
            self.sides[3 + axis][lane] = child.bounds.max[axis];
        }
    }

    pub fn children(&self) -> impl Iterator<Item = Child> {
        (0..WIDTH).map(|lane| self.child(lane)).filter(|child| child.link != EMPTY)
    }

    pub fn lane_of(&self, link: u32) -> Option<usize> {
        self.links.iter().position(|&other| other == link)
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        around(&[self.child(0), self.child(1), self.child(2), self.child(3)])
    }
}

/// An empty lane's box is inside out, so it needs no test.
#[inline]
pub fn around([a, b, c, d]: &[Child; WIDTH]) -> Bounds {
    a.bounds.union(&b.bounds).union(&c.bounds.union(&d.bounds))
}

/// The most children that a stack holds on the way through a tree of this width and height.
pub fn most_deferred(width: usize, height: usize) -> usize {
    (width - 1) * height + 1
}
