//! Which of one client's entities need a parcel before their next record, and those parcels.

use super::slot::{Slot, SlotPhase};
use super::world::World;
use crate::connection::acks::WINDOW;
use crate::connection::send_window::SendWindow;
use crate::memory::Grow;
use crate::schema::Scope;
use crate::snapshot::{NoRoom, Parcel, RecordWriter};
use rustc_hash::FxHashMap;

#[derive(Default)]
struct Packed {
    /// The serial of the spawn of the entity that it was packed for, and which of its fields it has.
    source: Option<(u64, Scope)>,
    parcel: Parcel,
}

/// A slot keeps its parcel until it is free, so that a full record after a teleport can use it again.
#[derive(Default)]
pub struct Parcels(FxHashMap<u32, Packed>);

impl Parcels {
    pub fn settle(&mut self, window: &SendWindow) {
        // After a long pause the window may have forgotten a packet, which then counts as lost.
        let arrived = |sequence: i64| window.base() - sequence < WINDOW && window.arrived(sequence as u32);
        self.0.values_mut().for_each(|packed| packed.parcel.settle(window.base(), arrived));
    }

    pub fn forget(&mut self, index: u32) {
        self.0.remove(&index);
    }

    /// Writes up to about `bits` of a parcel in place of a slot's record, and gives the bits that this took. Gives `None`
    /// if the record can be written now, and then readies `records` for it.
    pub fn send_ahead(
        &mut self,
        records: &mut RecordWriter,
        world: &World,
        (index, slot): (u32, &Slot),
        bits: usize,
    ) -> Option<Result<u32, NoRoom>> {
        let (layout, lanes) = (slot.layout(&world.manifest), slot.lanes(world));
        records.use_parcel(&[]);
        if slot.phase != SlotPhase::Live || layout.fits(slot.baseline.trends(), lanes) {
            return None;
        } else if !self.0.need(1) {
            return Some(Err(NoRoom(0)));
        }
        let (packed, source) = (self.0.entry(index).or_default(), Some((slot.serial, slot.audience)));
        let is_of_another = std::mem::replace(&mut packed.source, source) != source;
        match packed.parcel.delivered() {
            _ if is_of_another => packed.parcel.pack(layout, lanes),
            Some(delivered) if layout.fits_with_parcel(delivered, lanes) => {
                records.use_parcel(delivered);
                return None;
            }
            Some(_) => packed.parcel.pack(layout, lanes),
            None => {}
        }
        Some(records.write_pieces(index as usize, layout, &mut packed.parcel, bits))
    }
}
