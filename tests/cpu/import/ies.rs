//! IES files, and the keys of lights that have a shape.

use super::support::*;
use froxel::glam::Vec2;
use froxel::import::{self, Loaded};
use froxel::scene::{LightKind, LightProfile};

const SAMPLE: &str = include_str!("samples/lamp.ies");

fn lamp_with(content: impl AsRef<[u8]>) -> Result<Loaded, String> {
    let folder = Folder::new();
    folder.write("lamp.ies", content);
    folder.load("scene.toml", "version = 1\n[[light]]\nies = 'lamp.ies'\n[[light]]\nies = './lamp.ies'")
}

fn profile_of(content: impl AsRef<[u8]>) -> LightProfile {
    let scene = clean(lamp_with(content));
    assert_eq!(scene.profiles().len(), 1);
    scene.profiles()[0].clone()
}

/// With one value for each horizontal angle, at every vertical angle.
fn around(degrees: &[u32], candela: &[u32]) -> LightProfile {
    let angles: String = degrees.iter().map(|angle| format!("{angle} ")).collect();
    let values: String = candela.iter().map(|value| format!("{value} {value}\n")).collect();
    profile_of(format!("TILT=NONE\n1 -1 1 2 {} 1 1 0 0 0 1 1 0\n0 180\n{angles}\n{values}", degrees.len()))
}

#[test]
fn every_version_and_layout_gives_the_same_profile() {
    let expected = profile_of(SAMPLE);
    assert_eq!(
        [(30.0, 0.0), (45.0, 0.0), (30.0, 67.5), (91.0, 0.0)].map(|(v, h)| expected.relative_intensity(v, h)),
        [1.0, 0.625, 0.5, 0.0]
    );
    let (labels, numbers) = SAMPLE.split_once("TILT=NONE\n").unwrap();
    for text in [
        format!("A lamp of 1986, with no version\nTILT=NONE\n{numbers}\x1a"),
        SAMPLE.replace("IESNA:LM-63-2002", "IESNA91"),
        SAMPLE.replace("2002", "1995").replace('\n', "\r\n"),
        format!("\u{feff}IES:LM-63-2019\n[OTHER] TILT=1\nTILT = none\n{numbers}END\n"),
        format!("{labels}TILT=NONE\n{}", numbers.replace(' ', ",").replace('\n', ",\n")),
        format!("{labels}TILT=NONE\n{}", numbers.replace(' ', "\n").replace("200", "2.0E+02")),
        format!("{labels}TILT=INCLUDE\n1\n3\n0 45 90\n1.0 0.95 0.9\n{numbers}"),
        format!("{labels}TILT=lamp.tlt\n{numbers}"),
    ] {
        assert_eq!(profile_of(&text), expected, "{text}");
    }
    assert_eq!(profile_of([b"[LUMINAIRE] 30\xb0 flood\n", SAMPLE.as_bytes()].concat()), expected);

    let folder = Folder::new();
    assert_eq!(import::load_profile(&folder.write("lamp.ies", SAMPLE)).unwrap(), expected);
}

#[test]
fn each_symmetry_fills_the_whole_turn() {
    for (profile, expected) in [
        (around(&[0], &[4]), [1.0; 5]),
        (around(&[0, 90], &[4, 2]), [1.0, 0.5, 1.0, 0.5, 0.75]),
        (around(&[0, 90, 180], &[4, 2, 1]), [1.0, 0.5, 0.25, 0.5, 0.75]),
        (around(&[90, 180, 270], &[4, 2, 1]), [0.5, 1.0, 0.5, 0.25, 0.375]),
        (around(&[0, 90, 180, 270, 360], &[4, 3, 2, 1, 4]), [1.0, 0.75, 0.5, 0.25, 0.625]),
        (around(&[0, 90, 180, 270], &[4, 3, 2, 1]), [1.0, 0.75, 0.5, 0.25, 0.625]),
    ] {
        assert_eq!([0.0, 90.0, 180.0, 270.0, 315.0].map(|degrees| profile.relative_intensity(40.0, degrees)), expected);
    }
}

#[test]
fn a_faulty_file_or_another_type_is_refused_with_its_cause() {
    for (old, new, cause) in [
        ("4 3 1 2", "4 3 2 2", "type B photometry is not supported"),
        ("4 3 1 2", "4 3 3 2", "type A photometry is not supported"),
        ("TILT=NONE", "", "no line `TILT=`"),
        ("200 100 40 0\n", "200", "ends before the end of the candela values"),
        ("400", "four", "line 9: `four`"),
        ("0 30 60 90", "0 60 30 90", "rising order"),
        ("0 45 90", "0 45 70", "horizontal angles"),
        ("4 3 1 2", "4e9 3 1 2", "vertical angles"),
    ] {
        assert_refused(lamp_with(SAMPLE.replace(old, new)), cause);
    }
    assert_warned(&lamp_with(format!("{SAMPLE}7")).unwrap(), &["more numbers follow"]);
    for length in 0..SAMPLE.len() - 2 {
        assert!(lamp_with(&SAMPLE[..length]).is_err());
    }
}

#[test]
fn a_lights_shape_is_read_and_checked() {
    let light = |keys: &str| Folder::new().load("scene.toml", format!("version = 1\n[[light]]\n{keys}"));
    let rect = clean(light("kind = 'rect'\nsize = [2, 0.5]\nvisible = true")).lights[0];
    assert!(rect.kind == LightKind::Rect { size: Vec2::new(2.0, 0.5) } && rect.visible);
    assert_refused(light("kind = 'rect'\nsize = [2, 0]"), "`size`");
    assert_refused(light("radius = -1"), "`radius`");
    assert_refused(light("kind = 'directional'\nangle = 200"), "`angle`");
    assert_refused(light("ies = 'missing.ies'"), "missing.ies");
    assert_warned(&light("visible = true").unwrap(), &["no body to show"]);
}
