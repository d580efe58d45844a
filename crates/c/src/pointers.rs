//! From C's pointers to Rust's borrows. Each that is unsafe needs a pointer that is null, or valid
//! for all that it is said to hold, and unchanged by others for as long as the borrow lasts.

use std::ffi::{CStr, c_char, c_void};
use std::slice;

use planecast::named::Strided;

use crate::status::{Result, c_string, invalid};

pub fn given<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| invalid(name, "is null; pass a pointer"))
}

/// The place for a new handle, which can be freed even after a failure.
pub fn cleared<T>(out: Option<&mut *mut T>) -> Result<&mut *mut T> {
    let out = given("out", out)?;
    *out = std::ptr::null_mut();
    Ok(out)
}

/// Where `count` items are. If there are none, any pointer will do.
fn checked<T>(name: &str, data: *const T, count: usize) -> Result<*const T> {
    match count.checked_mul(size_of::<T>()).and_then(|it| isize::try_from(it).ok()) {
        None => Err(invalid(name, format!("cannot hold {count} items; correct the count"))),
        Some(0) => Ok(std::ptr::dangling()),
        _ if !data.is_aligned() => Err(invalid(name, "is misaligned; align it as its type is")),
        _ => given(name, (!data.is_null()).then_some(data)),
    }
}

pub unsafe fn items<'a, T>(name: &str, data: *const T, count: usize) -> Result<&'a [T]> {
    // SAFETY: `checked` has seen to the size, the alignment and null, and the caller to the rest.
    Ok(unsafe { slice::from_raw_parts(checked(name, data, count)?, count) })
}

pub unsafe fn places<'a, T>(name: &str, data: *mut T, count: usize) -> Result<&'a mut [T]> {
    // SAFETY: As in `items`.
    Ok(unsafe { slice::from_raw_parts_mut(checked(name, data, count)?.cast_mut(), count) })
}

pub unsafe fn or_none<'a, T>(name: &str, data: *const T, count: usize) -> Result<Option<&'a [T]>> {
    // SAFETY: The caller's promise is the same.
    (!data.is_null()).then(|| unsafe { items(name, data, count) }).transpose()
}

pub unsafe fn wanted<'a, T>(name: &str, data: *mut T, count: usize) -> Result<Option<&'a mut [T]>> {
    // SAFETY: The caller's promise is the same.
    (!data.is_null()).then(|| unsafe { places(name, data, count) }).transpose()
}

/// A struct that begins with its own size. Nothing else of it is read until that is known.
pub unsafe fn sized<'a, T>(name: &str, data: *const T) -> Result<Option<&'a T>> {
    // SAFETY: Every version of the struct has its size.
    match unsafe { or_none(name, data.cast::<u32>(), 1) }? {
        Some(&[size]) if size as usize != size_of::<T>() => {
            let problem = format!("has the unknown size {size}, not {}", size_of::<T>());
            Err(invalid(name, problem + "; start from its pc_default_ function"))
        }
        // SAFETY: It is as large as it says.
        _ => Ok(unsafe { or_none(name, data, 1) }?.map(|it| &it[0])),
    }
}

pub unsafe fn text<'a>(name: &str, text: *const c_char) -> Result<&'a str> {
    // SAFETY: It is not null, and the caller promises that it ends in a zero.
    let text = unsafe { CStr::from_ptr(given(name, (!text.is_null()).then_some(text))?) };
    text.to_str().map_err(|_| invalid(name, "is not UTF-8; convert it"))
}

/// Writes as much of `text` as fits, as `snprintf` does.
pub fn copy_text(text: &str, out: &mut [u8], length: Option<&mut usize>) {
    let text = c_string(text).into_bytes();
    length.into_iter().for_each(|it| *it = text.len());
    if let Some(len) = out.len().checked_sub(1).map(|room| room.min(text.len())) {
        out[..len].copy_from_slice(&text[..len]);
        out[len] = 0;
    }
}

/// Rows of three floats or doubles, such as the positions in a vertex buffer.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Vectors {
    pub data: *const c_void,
    pub count: usize,
    /// The bytes from one row to the next, or 0 if they are packed.
    pub stride: usize,
    pub is_double: u32,
}

impl Vectors {
    pub unsafe fn rows<'a>(self, name: &'static str) -> Result<Strided<'a>> {
        // SAFETY: The caller vouches for all the rows, and `span` ends with the last.
        let lend = |span| unsafe { items(name, self.data.cast(), span) };
        Strided::new(name, [self.count, self.stride], self.is_double != 0, lend)
    }
}
