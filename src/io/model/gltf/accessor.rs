//! Typed lists within buffers.
//!
//! The gltf crate's iterators trust a file's counts and offsets, and panic on bad ones. These are
//! checked once, when an accessor is opened.

use std::array::from_fn;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::HashSet;

use gltf::accessor::{DataType, Dimensions, Item};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};

use super::schema::{Root, item, within};
use super::views::{Views, slice};
use crate::io::error::Problem;
use crate::io::model::effort::Effort;
use crate::io::model::limits::{MAX_UNSTORED_ITEMS, check_limit};

pub struct Accessors<'a> {
    root: &'a Root,
    pub views: Views<'a>,
    pub effort: &'a Effort<'a>,
    /// The sparse indices that are known to increase: their view, offset, count and type.
    increasing: RefCell<HashSet<(usize, u64, u64, u32)>>,
}

/// A list of items with `N` components each.
pub struct Accessor<'a, const N: usize> {
    pub count: usize,
    pub data_type: DataType,
    is_normalized: bool,
    /// With none, items are zero.
    dense: Option<Items<'a, N>>,
    sparse: Option<Sparse<'a, N>>,
}

/// The items that are replaced. Many accessors may share their places, so those are not copied.
struct Sparse<'a, const N: usize> {
    count: usize,
    places: Items<'a, 1>,
    values: Items<'a, N>,
}

struct Items<'a, const N: usize> {
    bytes: &'a [u8],
    stride: usize,
    data_type: DataType,
}

impl<'a> Accessors<'a> {
    pub fn new(root: &'a Root, views: Views<'a>, effort: &'a Effort<'a>) -> Self {
        Self { root, views, effort, increasing: RefCell::default() }
    }

    /// Opens an accessor whose count will be allocated for.
    pub fn open<const N: usize>(
        &self,
        index: Index<json::Accessor>,
    ) -> Result<Accessor<'_, N>, Problem> {
        let accessor = self.open_beside(index, 0)?;
        if accessor.dense.is_none() {
            let zeros = accessor.count - accessor.sparse.as_ref().map_or(0, |it| it.count);
            check_limit(zeros, MAX_UNSTORED_ITEMS, "items with no `bufferView` in an accessor")
                .map_err(within("accessor", index.value()))?;
        }
        Ok(accessor)
    }

    /// Opens an accessor that must have an item for each of `count` in another list.
    pub fn open_beside<const N: usize>(
        &self,
        index: Index<json::Accessor>,
        count: usize,
    ) -> Result<Accessor<'_, N>, Problem> {
        let json = self.json(index)?;
        let accessor = self.check(json).map_err(within("accessor", index.value()))?;
        if accessor.count < count {
            let found = accessor.count;
            return Err(format!("accessor {index} has {found} items, and needs {count}").into());
        }
        Ok(accessor)
    }

    /// Opens an accessor on `values` that were decompressed for it.
    pub fn open_decoded<'v, const N: usize>(
        &self,
        index: Index<json::Accessor>,
        values: &'v [f32],
        were_integers: bool,
    ) -> Result<Accessor<'v, N>, Problem> {
        let json = self.json(index)?;
        let data_type = component_type::<N>(json).map_err(within("accessor", index.value()))?;
        let bytes = bytemuck::cast_slice(values);
        let dense = Some(Items { bytes, stride: size_of::<[f32; N]>(), data_type: DataType::F32 });
        let is_normalized = json.normalized && were_integers;
        Ok(Accessor { count: values.len() / N, data_type, is_normalized, dense, sparse: None })
    }

    pub fn json(&self, index: Index<json::Accessor>) -> Result<&'a json::Accessor, Problem> {
        item(&self.root.accessors, index.value(), "accessor")
    }

    fn check<const N: usize>(&self, accessor: &json::Accessor) -> Result<Accessor<'_, N>, Problem> {
        let data_type = component_type::<N>(accessor)?;
        let (count, offset) = (accessor.count.0, accessor.byte_offset.unwrap_or_default().0);
        let dense = accessor.buffer_view.map(|view| self.items(view, offset, count, data_type));
        let (dense, count) = (dense.transpose()?, usize::try_from(count).unwrap_or(usize::MAX));
        let sparse = accessor.sparse.as_ref().map(|it| self.sparse(it, count, data_type));
        let (sparse, is_normalized) = (sparse.transpose()?, accessor.normalized);
        Ok(Accessor { count, data_type, is_normalized, dense, sparse })
    }

    fn sparse<const N: usize>(
        &self,
        sparse: &json::accessor::sparse::Sparse,
        limit: usize,
        data_type: DataType,
    ) -> Result<Sparse<'_, N>, Problem> {
        let (count, indices, values) = (sparse.count.0, &sparse.indices, &sparse.values);
        let Valid(json::accessor::IndexComponentType(index_type)) = indices.component_type else {
            return Err("its sparse indices must be unsigned integers".into());
        };
        let places =
            self.items::<1>(indices.buffer_view, indices.byte_offset.0, count, index_type)?;
        let (len, place) = (count as usize, |at| places.get(at)[0] as u32);
        let key =
            (indices.buffer_view.value(), indices.byte_offset.0, count, index_type.as_gl_enum());
        let mut is_sound = len == 0 || (place(len - 1) as usize) < limit;
        if self.increasing.borrow_mut().insert(key) {
            self.effort.spend(len, "its sparse accessors overlap; export it without them")?;
            for run in self.effort.stop.ranges(len.saturating_sub(1)) {
                is_sound &= run?.all(|at| place(at) < place(at + 1));
            }
        }
        if !is_sound {
            return Err(format!("its sparse indices must increase, and stay below {limit}").into());
        }
        let values = self.items(values.buffer_view, values.byte_offset.0, count, data_type)?;
        Ok(Sparse { count: len, places, values })
    }

    fn items<const N: usize>(
        &self,
        index: Index<View>,
        offset: u64,
        count: u64,
        data_type: DataType,
    ) -> Result<Items<'_, N>, Problem> {
        let (bytes, stride) = self.views.get(index.value())?;
        let size = N * data_type.size();
        let stride = stride.unwrap_or(size);
        if stride < size {
            let problem = format!("has a stride of {stride} bytes, and an item takes {size}");
            return Err(format!("buffer view {index} {problem}").into());
        }
        let length =
            count.checked_sub(1).map_or(0, |it| u128::from(it) * stride as u128 + size as u128);
        let bytes = slice(bytes, offset, length).ok_or_else(|| {
            format!("{count} items do not fit the {} bytes of buffer view {index}", bytes.len())
        })?;
        Ok(Items { bytes, stride, data_type })
    }
}

/// Refuses an accessor whose items do not have `N` components.
fn component_type<const N: usize>(accessor: &json::Accessor) -> Result<DataType, Problem> {
    let (dimensions, name) = match N {
        1 => (Dimensions::Scalar, "SCALAR"),
        3 => (Dimensions::Vec3, "VEC3"),
        4 => (Dimensions::Vec4, "VEC4"),
        _ => (Dimensions::Mat4, "MAT4"),
    };
    if accessor.type_ != Valid(dimensions) {
        return Err(format!("its `type` must be {name} here").into());
    }
    let Valid(json::accessor::GenericComponentType(data_type)) = accessor.component_type else {
        return Err("its `componentType` is not one of glTF's".into());
    };
    Ok(data_type)
}

impl<const N: usize> Accessor<'_, N> {
    /// Whether the file gives any of its items.
    pub fn has_data(&self) -> bool {
        self.dense.is_some() || self.sparse.is_some()
    }

    /// The [effort](Effort) of getting an item.
    pub fn steps(&self) -> usize {
        1 + self.sparse.as_ref().and_then(|it| it.count.checked_ilog2()).unwrap_or(0) as usize / 2
    }

    /// `index` must be below the count.
    #[inline]
    pub fn get(&self, index: usize) -> [f64; N] {
        let replaced = self.sparse.as_ref().and_then(|it| Some((&it.values, it.find(index)?)));
        let stored = replaced.or(self.dense.as_ref().map(|items| (items, index)));
        let item = stored.map_or([0.0; N], |(items, index)| items.get(index));
        let largest: f64 = match self.data_type {
            _ if !self.is_normalized => return item,
            DataType::I8 => i8::MAX.into(),
            DataType::U8 => u8::MAX.into(),
            DataType::I16 => i16::MAX.into(),
            DataType::U16 => u16::MAX.into(),
            DataType::U32 | DataType::F32 => return item,
        };
        item.map(|value| f64::max(value / largest, -1.0))
    }
}

impl<const N: usize> Sparse<'_, N> {
    /// Which of the values replaces this item.
    fn find(&self, index: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.places.get(middle)[0] as u32).cmp(&(index as u32)) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl<const N: usize> Items<'_, N> {
    #[inline]
    fn get(&self, index: usize) -> [f64; N] {
        fn components<T: Item + Into<f64>, const N: usize>(bytes: &[u8]) -> [f64; N] {
            from_fn(|at| T::from_slice(&bytes[at * size_of::<T>()..]).into())
        }
        let bytes = &self.bytes[index * self.stride..];
        match self.data_type {
            DataType::I8 => components::<i8, N>(bytes),
            DataType::U8 => components::<u8, N>(bytes),
            DataType::I16 => components::<i16, N>(bytes),
            DataType::U16 => components::<u16, N>(bytes),
            DataType::U32 => components::<u32, N>(bytes),
            DataType::F32 => components::<f32, N>(bytes),
        }
    }
}
