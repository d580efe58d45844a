//! A buffer view with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use meshoptimizer_rs::codec::{self, Filter, Mode};
use meshoptimizer_rs::{Error, Limits, Workspace};

use super::schema::Meshopt;
use crate::io::error::Problem;

/// The caller has limited the decoded size.
pub fn decode(view: &Meshopt, source: &[u8]) -> Result<Vec<u8>, Problem> {
    decode_and_filter(view, source).map_err(|error| match error {
        Error::AllocationFailed => Problem::too_large("there is no memory to decode it"),
        _ => format!("its meshopt data is damaged: {error}; export the model again").into(),
    })
}

/// The crate's `decode_buffer_view` refuses the vertex codec that the KHR extension adds.
fn decode_and_filter(view: &Meshopt, source: &[u8]) -> Result<Vec<u8>, Error> {
    let (count, stride) = (view.count, view.byte_stride);
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    let mut bytes = match Mode::parse(&view.mode)? {
        Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, workspace),
        Mode::Triangles => codec::decode_index_buffer(count, stride, source, workspace),
        Mode::Indices => codec::decode_index_sequence(count, stride, source, workspace),
    }?;
    let filter = match view.filter.as_deref().unwrap_or("NONE") {
        "COLOR" => codec::decode_filter_color,
        name => match Filter::parse(name)? {
            Filter::None => return Ok(bytes),
            Filter::Octahedral => codec::decode_filter_oct,
            Filter::Quaternion => codec::decode_filter_quat,
            Filter::Exponential => codec::decode_filter_exp,
        },
    };
    filter(&mut bytes, count, stride, workspace)?;
    Ok(bytes)
}
