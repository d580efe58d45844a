use std::fs;

use super::rows::{AnyRow, PlaneRow, SceneHit, SceneRow};
use super::*;
use crate::input::testing::with_file;

const HIT: SceneHit = SceneHit {
    t: 2.0,
    point: [0.1, -0.0, 1e-30],
    shape: 3,
    primitive: 4,
    uv: [0.5, 0.25],
    front: false,
};
const SCENE_ROWS: [SceneRow; 2] =
    [SceneRow { ray: 0, hit: None }, SceneRow { ray: 1, hit: Some(HIT) }];
const ANY_ROW: AnyRow = AnyRow { ray: 7, hit: true };

fn write<R: Row>(path: &Path, rows: &[R]) -> Result<(), Failure> {
    let mut writer = TableWriter::create(path)?;
    rows.iter().try_for_each(|row| writer.write(row))?;
    writer.finish()
}

fn written(name: &str, rows: &[impl Row]) -> Vec<u8> {
    with_file(name, "old", |path| {
        write(path, rows).unwrap();
        fs::read(path).unwrap()
    })
}

#[test]
fn csv_has_short_numbers_and_empty_cells() {
    let expected = "ray,hit,t,x,y,z,shape,primitive,u,v,front\n\
                    0,0,,,,,,,,,\n\
                    1,1,2,0.1,-0,1e-30,3,4,0.5,0.25,0\n";
    assert_eq!(written("a.csv", &SCENE_ROWS), expected.as_bytes());
    let rows = [
        PlaneRow { ray: 0, t: -1.5, point: None },
        PlaneRow { ray: 1, t: f32::INFINITY, point: Some([f32::NAN, 100.0, 3e38]) },
    ];
    assert_eq!(written("a.CSV", &rows), b"ray,hit,t,x,y,z\n0,0,-1.5,,,\n1,1,inf,NaN,100,3e+38\n");
    assert_eq!(written("a", &[ANY_ROW]), b"ray,hit\n7,1\n");
}

#[test]
fn csv_floats_read_back_to_the_same_bits() {
    let floats = || (0..=u32::MAX).step_by(40_009).map(f32::from_bits).filter(|t| !t.is_nan());
    let rows: Vec<_> = floats().map(|t| PlaneRow { t, ..PlaneRow::default() }).collect();
    let text = String::from_utf8(written("a.csv", &rows)).unwrap();
    let read = text.lines().skip(1).map(|line| line.split(',').nth(2).unwrap().parse().unwrap());
    assert!(read.map(f32::to_bits).eq(floats().map(f32::to_bits)));
}

#[test]
fn npy_has_the_row_count_and_packed_records() {
    let bytes = written("a.npy", &SCENE_ROWS);
    let (header, records) =
        bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    assert_eq!(header.len() % 64, 0);
    assert_eq!(
        str::from_utf8(&header[10..]).unwrap().trim_end(),
        "{'descr': [('ray', '<u8'), ('hit', '|u1'), ('t', '<f4'), ('x', '<f4'), ('y', '<f4'), \
         ('z', '<f4'), ('shape', '<u4'), ('primitive', '<u4'), ('u', '<f4'), ('v', '<f4'), \
         ('front', '|u1')], 'fortran_order': False, 'shape': (2,), }"
    );
    let nan = f32::NAN.to_le_bytes();
    let miss = [&[0; 9][..], &nan.repeat(4), &[0xff; 8], &nan.repeat(2), &[0xff]].concat();
    let hit = [
        &[1, 0, 0, 0, 0, 0, 0, 0, 1][..],
        [2.0, 0.1, -0.0, 1e-30].map(f32::to_le_bytes).as_flattened(),
        &[3, 0, 0, 0, 4, 0, 0, 0],
        [0.5, 0.25].map(f32::to_le_bytes).as_flattened(),
        &[0],
    ]
    .concat();
    assert_eq!(records, [miss, hit].concat());
}

#[test]
fn an_unfinished_table_leaves_the_old_file_and_nothing_else() {
    with_file("a.csv", "old", |path| {
        let mut writer = TableWriter::create(path).unwrap();
        (0..BUFFER_BYTES).for_each(|_| writer.write(&ANY_ROW).unwrap());
        drop(writer);
        assert_eq!(fs::read(path).unwrap(), b"old");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    });
}

#[test]
fn a_wrong_target_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let status = |name| write(&folder.path().join(name), &[ANY_ROW]).unwrap_err().exit_status();
    assert_eq!([status("a.xlsx"), status("absent/a.csv"), status("")], [2, 1, 1]);
}

#[test]
fn a_picture_decodes_to_its_pixels() {
    with_file("a.png", "old", |path| {
        let pixels = [[1, 2, 3], [4, 5, 6]];
        assert!(PngWriter::create(path).unwrap().finish([2, 2], &pixels).is_err());
        assert_eq!(fs::read(path).unwrap(), b"old");

        PngWriter::create(path).unwrap().finish([2, 1], &pixels).unwrap();
        let decoder = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap()));
        let mut decoded = [0; 6];
        let frame = decoder.read_info().unwrap().next_frame(&mut decoded).unwrap();
        assert_eq!((frame.width, frame.height, decoded), (2, 1, [1, 2, 3, 4, 5, 6]));
    });
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::path::PathBuf;

    use super::*;

    fn path_of(file: &impl AsRawFd) -> PathBuf {
        format!("/dev/fd/{}", file.as_raw_fd()).into()
    }

    #[test]
    fn modes_are_ordinary_or_kept_and_links_stay_links() {
        with_file("old.csv", "old", |old| {
            let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
            let [link, new] = ["link.csv", "new.csv"].map(|name| old.with_file_name(name));
            symlink("new.csv", &link).unwrap();
            write(&link, &[ANY_ROW]).unwrap();
            assert_eq!(mode(&new), mode(old));

            fs::set_permissions(&new, fs::Permissions::from_mode(0o640)).unwrap();
            write(&link, &[ANY_ROW; 2]).unwrap();
            assert_eq!(mode(&new), 0o640);
            assert_eq!(fs::read(&new).unwrap(), b"ray,hit\n7,1\n7,1\n");
            assert!(link.is_symlink());
        });
    }

    #[test]
    fn a_redirected_descriptor_is_appended_to() {
        with_file("log", "old\n", |path| {
            let file = fs::File::options().append(true).open(path).unwrap();
            write(&path_of(&file), &[ANY_ROW]).unwrap();
            assert_eq!(fs::read(path).unwrap(), b"old\nray,hit\n7,1\n");
        });
    }

    #[test]
    fn npy_goes_through_a_pipe() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("a.npy");
        symlink(path_of(&writer), &link).unwrap();
        write(&link, &SCENE_ROWS).unwrap();
        drop(writer);
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).unwrap();
        assert_eq!(bytes, written("a.npy", &SCENE_ROWS));
    }

    #[test]
    fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
        let (reader, writer) = std::io::pipe().unwrap();
        let table = TableWriter::<AnyRow>::create(&path_of(&writer)).unwrap();
        drop(reader);
        assert_eq!(table.finish(), Err(Failure::ClosedPipe));
        assert_eq!(write(Path::new("/dev/full"), &[ANY_ROW]).unwrap_err().exit_status(), 1);
    }
}
