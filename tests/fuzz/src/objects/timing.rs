//! Clock and Link.

use crate::abi::*;
use crate::dice::Dice;

pub fn clock(dice: &mut Dice) -> Option<()> {
    let mut config = defaults(nr_clock_config_init);
    vary!(dice, config, max_slew: [0.001, 0.5], rebase_s: [0.01, 3600.0]);
    let owned = create!(nr_clock_create(&config), nr_clock_destroy)?;
    let (clock, mut now, mut offset) = (owned.handle, dice.origin_s(), 0.0);
    while !dice.is_spent() {
        let (mut latency_s, mut remote_s) = (0.0, 0.0);
        now += dice.frame_s();
        let sent_s = dice.real(now + offset);
        match dice.below(8) {
            0..3 => _ = call!(nr_clock_add_packet(clock, now, sent_s, &mut latency_s)),
            3..6 => {
                call!(nr_clock_add_exchange(clock, now, sent_s, dice.real(now - 0.1), dice.real(0.0), &mut latency_s));
            }
            6 => _ = call!(nr_clock_set_round_trip(clock, dice.real(0.1))),
            _ => offset = dice.real(0.0),
        }
        call!(nr_clock_get_remote_time(clock, now, &mut remote_s));
        let stats = fetch!(nr_clock_get_stats(clock))?;
        assert_finite(
            "a clock",
            &[latency_s, remote_s, stats.offset_s, stats.round_trip_s, stats.jitter_s, stats.drift],
        );
        assert!(latency_s >= 0.0);
    }
    Some(())
}

fn conditions(dice: &mut Dice) -> nr_link_config {
    let mut config = defaults(nr_link_config_init);
    vary!(dice, config, delay_s: [0.05, 3600.0], jitter_s: [0.02, 3600.0], loss: [0.3, 1.0], loss_burst: [0.0, 5.0]);
    vary!(dice, config, duplicate: [0.5, 1.0], reorder: [0.5, 1.0], bytes_per_second: [1e-300, 1.0, 5000.0]);
    config.max_datagram_bytes = dice.pick(&[0, 0, 1, 300]);
    config.overhead_bytes = dice.pick(&[0, 28, 28, 65_535]);
    config.bottleneck_queue_bytes = dice.pick(&[0, 0, 1, 900]);
    nr_link_config { queue_bytes: dice.pick(&[4096, 0, 128, 700]), seed: dice.word(1), ..config }
}

pub fn link(dice: &mut Dice) -> Option<()> {
    let owned = create!(nr_link_create(&conditions(dice)), nr_link_destroy)?;
    let (link, mut now) = (owned.handle, dice.origin_s());
    // A datagram's bytes follow from its length, so any that arrives can be checked.
    let datagram = |length: usize| (0..length).map(|at| (at * 7 + length) as u8).collect::<Vec<_>>();
    while !dice.is_spent() {
        now += dice.frame_s();
        match dice.below(9) {
            0..3 => {
                let bytes = datagram(dice.below(600));
                call!(nr_link_send(link, now, source(&bytes), bytes.len()));
            }
            3..6 => {
                let (mut room, mut length, mut at) = (vec![0; dice.setting(600, &[0, 100])], 0, now);
                if call!(nr_link_receive(link, now, target(&mut room), room.len(), &mut length, &mut at)) == NR_OK {
                    assert!(room[..length] == datagram(length) && at <= now);
                }
            }
            6 => _ = call!(nr_link_configure(link, &conditions(dice))),
            7 => {
                let usual = [0.0, 0.0, 1.0, 5000.0, 1e15];
                let rates: Vec<_> = (0..dice.below(6)).map(|_| dice.pick(&usual) * dice.real(1.0)).collect();
                call!(nr_link_set_capacity_trace(
                    link,
                    now,
                    rates.as_ptr(),
                    rates.len(),
                    dice.real(0.01),
                    dice.real(0.0)
                ));
            }
            _ => {
                let delays: Vec<_> = (0..dice.below(4)).map(|_| dice.real(0.05)).collect();
                call!(nr_link_set_trace(link, now, delays.as_ptr(), delays.len(), dice.real(0.01), dice.real(0.0)));
            }
        }
    }
    Some(())
}
