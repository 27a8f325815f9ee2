//! The server's rewinds: queries in the world as a client saw it, whose answers must agree with each other.

use super::World;
use crate::abi::*;
use crate::dice::Dice;
use crate::objects::{ray, shape};

/// Room for most lists of hits, and too little for a crowd's.
const MOST_HITS: usize = 16;

/// What the server's game asks about a client's inputs and shots.
#[derive(Clone, Copy)]
pub struct Aim {
    ray: nr_ray,
    blast: nr_shape,
    filter: nr_hit_filter,
    /// It need not be alive.
    entity: u32,
    /// The game asks in one tick of this many.
    period: i64,
}

impl Aim {
    pub fn new(dice: &mut Dice, entity: u32) -> Self {
        let (mut ray, blast) = (ray(dice), shape(dice));
        if !dice.one_in(3) {
            // Every ordinary position is on this line.
            (ray.origin, ray.direction) = ([-6.0, -3.0, -2.0], [6.0, 3.0, 2.0]);
        }
        let mut filter = nr_hit_filter { struct_size: size_of::<nr_hit_filter>() as u32, ..blank() };
        vary!(dice, filter, layers: [1, 2], ignore: [1], ignored_entity: [entity]);
        Self { ray, blast, filter, entity, period: dice.pick(&[5, 1, 17]) }
    }
}

/// The hits that `query` lists, or `None` if it is refused or they do not fit.
fn listed(query: impl FnOnce(*mut nr_hit, &mut usize) -> i32) -> Option<Vec<nr_hit>> {
    let (mut hits, mut count) = ([blank(); MOST_HITS], 0);
    let hits = (query(hits.as_mut_ptr(), &mut count) == NR_OK).then(|| hits[..count].to_vec())?;
    assert!(hits.is_sorted_by(|a, b| a.distance <= b.distance), "hits are not nearest first");
    Some(hits)
}

impl World {
    /// Rewinds to the input or the shot that was last taken from a client, if its aim is due.
    pub fn follow_aim(&self, id: u32, tick: i64) {
        if let Some(aim) = self.seats[id as usize].aim.filter(|aim| tick % aim.period == 0) {
            self.rewind(id, &aim);
        }
    }

    pub fn rewind(&self, client: u32, aim: &Aim) {
        let (server, Aim { ray, blast, filter, .. }, size) = (self.server.handle, aim, size_of::<nr_hit>());
        let nearest = fetch!(nr_server_raycast(server, client, ray, filter));
        let pierced =
            listed(|out, count| call!(nr_server_raycast_all(server, client, ray, filter, out, size, MOST_HITS, count)));
        let caught =
            listed(|out, count| call!(nr_server_overlap(server, client, blast, filter, out, size, MOST_HITS, count)));
        if let Some(pierced) = &pierced {
            let distance = |hit: &nr_hit| hit.distance;
            assert_eq!(nearest.as_ref().map(distance), pierced.first().map(distance), "a ray has two nearest hits");
        }
        for hit in nearest.iter().chain(pierced.iter().chain(&caught).flatten()) {
            assert_finite("a hit", [[hit.distance; 3], hit.point, hit.normal].as_flattened());
            assert!(filter.ignore == 0 || hit.entity != filter.ignored_entity, "an ignored entity was hit");
            assert!(filter.layers == 0 || hit.layers & filter.layers != 0, "a shape in another layer was hit");
        }
        if let Some(hit) = nearest {
            let info = self.sight(client, hit.entity);
            assert!(info.is_some(), "entity {} was hit, and was not there", hit.entity);
        }
        self.sight(client, aim.entity);
    }

    /// Asks when and how a client saw an entity.
    fn sight(&self, client: u32, id: u32) -> Option<nr_rewind_info> {
        let (server, thing) = (self.server.handle, self.things.get(&id));
        let info = fetch!(nr_server_get_rewind_info(server, client, id));
        let rewound = |entity_type: usize| {
            let mut state = self.types[entity_type].room(1);
            let status = call!(nr_server_get_rewound_state(server, client, id, target(&mut state), state.len()));
            (status == NR_OK).then_some(state)
        };
        let has_state = match thing.map(|thing| thing.entity_type as usize) {
            Some(of) => rewound(of).inspect(|state| self.types[of].assert_finite("a rewound state", state)).is_some(),
            // The id may have had several types, and which of them the client saw is not told.
            None => (0..self.types.len()).any(|of| rewound(of).is_some()),
        };
        assert_eq!(info.is_some(), has_state, "entity {id} has just one of a rewind info and a rewound state");
        info.inspect(|info| {
            assert_finite("a rewind info", &[info.moment]);
            assert_eq!(info.has_despawned == 1, thing.is_none(), "whether entity {id} has despawned");
        })
    }
}
