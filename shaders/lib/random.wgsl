// Random numbers that follow from their key alone, so that every run gives the same picture.

/// The output permutation of the PCG generator. To mix in a second key, hash the sum of the two.
fn hash(key: u32) -> u32 {
    let state = key * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

/// Between 0 and 1, and never either.
fn unit_float(bits: u32) -> f32 {
    return (f32(bits >> 9u) + 0.5) / 8388608.0;
}

var<private> stream: u32;

/// Starts this thread's stream of numbers.
fn seed_random(key: u32) {
    stream = hash(key);
}

fn random_bits() -> u32 {
    stream += 0x9e3779b9u;
    return hash(stream);
}

fn random_float() -> f32 {
    return unit_float(random_bits());
}

fn random_point() -> vec2f {
    let x = random_float();
    return vec2f(x, random_float());
}

/// A point of Roberts's R2 sequence, of which any run covers the unit square evenly. `shift` moves the whole sequence.
fn even_point(index: u32, shift: vec2u) -> vec2f {
    // The two steps are fractions of 2^32, so the wrapping of integers takes the fractional part.
    let bits = shift + index * vec2u(3242174889u, 2447445414u);
    return vec2f(unit_float(bits.x), unit_float(bits.y));
}
