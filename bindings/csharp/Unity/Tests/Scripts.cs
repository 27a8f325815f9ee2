using System;
using System.Collections.Generic;
using Netreckon.Samples;
using UnityEngine;

namespace Netreckon.Tests
{
    /// <summary>A script from a single-player game, which knows nothing of the network.</summary>
    internal sealed class Walker : MonoBehaviour
    {
        private void Update() => transform.position += new Vector3(Keys.Move.x, 0, Keys.Move.y) * (4 * Time.deltaTime);
    }

    internal sealed class Gun : NetRules<Controls>
    {
        public Vector3? Aim { get; set; }

        protected override void ReadInput(ref Controls input) => (input.Aim, input.Fire, Aim) = (Aim ?? default, Aim.HasValue, null);
    }

    internal sealed class ShortSight : NetRules<Controls>
    {
        protected override void OnPlayerReady(GamePeer<Controls> peer, NetObject player) => Server.Core.SetView(peer.Id, default, 20);
    }

    internal struct Tally
    {
        public int Ticks;
    }

    /// <summary>It counts its ticks, and notes its callbacks.</summary>
    internal sealed class Witness : NetBehaviour<Tally, Controls>
    {
        public List<string> Calls { get; } = new();

        public int Replays { get; private set; }

        public Action WhenStepped { get; set; }

        public Action WhenDespawned { get; set; }

        protected override void OnSpawned() => Calls.Add($"OnSpawned {IsSpawned}");

        protected override void OnDespawned()
        {
            Calls.Add($"OnDespawned {IsSpawned}");
            WhenDespawned?.Invoke();
        }

        protected override void Simulate(ref Tally state, in Controls input)
        {
            state.Ticks++;
            Replays += IsReplay ? 1 : 0;
            WhenStepped?.Invoke();
        }

        private void Awake() => Calls.Add($"Awake {IsSpawned}");

        private void Start() => Calls.Add($"Start {IsSpawned}");
    }

    internal sealed class Faulty : NetBehaviour<Tally, Controls>
    {
        protected override void Begin(ref Tally state) => throw new InvalidOperationException("a mistake in Begin");
    }

    /// <summary>Rules that a test fills in.</summary>
    internal sealed class Hooks : NetRules<Controls>
    {
        public Action<NetSettings> WhenConfigured { get; set; }

        public List<string> Stops { get; } = new();

        protected override void Configure(NetSettings settings) => WhenConfigured?.Invoke(settings);

        protected override void OnStopped(string cause) => Stops.Add(cause);
    }
}
