use std::hint::black_box;
use std::time::Instant;

const ROUNDS: usize = 5;

/// Its work returns a sum over its answers. The names of ours begin with `froxel`.
pub type Contender<'a> = (&'a str, &'a mut dyn FnMut() -> f64);

/// For work that has no answer but what it builds.
pub fn built<T>(thing: T) -> f64 {
    drop(black_box(thing));
    0.0
}

/// Prints each contender's median, as a rate if the work is so many queries, and our best against the others' best.
pub fn race(title: &str, queries: Option<usize>, contenders: &mut [Contender]) {
    let (mut times, mut expected) = (vec![Vec::new(); contenders.len()], None);
    for _ in 0..ROUNDS {
        for ((name, work), times) in contenders.iter_mut().zip(&mut times) {
            let start = Instant::now();
            let answer = work();
            times.push(start.elapsed().as_secs_f64());
            let expected = *expected.get_or_insert(answer);
            assert!((answer - expected).abs() <= 1e-4 * expected, "{title}: {name} gives {answer}, not {expected}");
        }
    }
    println!("{title}");
    let mut best = [f64::INFINITY; 2];
    for ((name, _), times) in contenders.iter().zip(&mut times) {
        times.sort_by(f64::total_cmp);
        let (seconds, side) = (times[ROUNDS / 2], usize::from(name.starts_with("froxel")));
        best[side] = best[side].min(seconds);
        match queries {
            Some(count) => println!("  {name:<30}{:>9.2} million a second", count as f64 / seconds / 1e6),
            None => println!("  {name:<30}{:>9.2} ms", seconds * 1e3),
        }
    }
    println!("  {:<30}{:>9.2} times as fast\n", "ours is", best[0] / best[1]);
}
