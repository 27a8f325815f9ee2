using System;
using System.Linq;
using UnityEngine;
using UnityEngine.StandIn;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>NetTransform, in games that have no networked code at all.</summary>
    internal static class TransformTests
    {
        public static void EachOwnersOwnScriptMovesItsObjectForEveryone()
        {
            using Lab lab = Lab.Joined(Lab.Level("Yard", Player()));
            (lab.Host.Keys, lab.Guest.Keys) = ("w", "s");
            lab.Play();
            lab.Guest.Mine<NetTransform>().IsAt(new Vector3(5, 0.5f, -4));
            lab.Host.Keys = lab.Guest.Keys = "";
            lab.Play();
            foreach (Engine end in new[] { lab.Host, lab.Guest })
            {
                end.Mine<NetTransform>().IsAt(end == lab.Host ? new Vector3(-5, 0.5f, 4) : new Vector3(5, 0.5f, -4));
                end.Theirs<NetTransform>().IsAt(end == lab.Host ? new Vector3(5, 0.5f, -4) : new Vector3(-5, 0.5f, 4));
                True(end.Mine<NetTransform>().HasAuthority && !end.Theirs<NetTransform>().HasAuthority);
            }
        }

        public static void OnlyTheServerAndTheOwnerMayTeleport()
        {
            using Lab lab = Lab.Joined(Lab.Level("Yard", Player()));
            Refused(ErrorCode.InvalidState, () => lab.Guest.Theirs<NetTransform>().Teleport(Vector3.one, Quaternion.identity), "no authority");
            lab.Host.Theirs<NetTransform>().Teleport(Vector3.up, Quaternion.identity);
            lab.Play();
            lab.Guest.Mine<NetTransform>().IsAt(Vector3.up);
            lab.Guest.Mine<NetTransform>().Teleport(new Vector3(3, 1, 0), Quaternion.identity);
            Transform seen = lab.Host.Theirs<NetTransform>().transform;
            lab.Play(1, () => True(seen.position.x is 0 or 3, $"{seen.position} is at an end"));
            seen.IsAt(new Vector3(3, 1, 0));
        }

        public static void LossStallsAndReplaysNeverMoveAnOwner()
        {
            NetObject player = Player();
            player.gameObject.AddComponent<Witness>();
            using var lab = new Lab(Lab.Level("Yard", player));
            lab.Launch().Manager().StartHost();
            lab.Launch().Manager().With("simulatedLoss", 0.2f).StartClient();
            lab.Play(3);
            (Transform mine, Witness served) = (lab.Guest.Mine<NetTransform>().transform, lab.Host.Theirs<Witness>());
            lab.Guest.Keys = "w";
            foreach (int stalledFrames in new[] { 0, 20, 180 })
            {
                for (int frame = 0; frame < stalledFrames; frame++)
                {
                    lab.Host.Frame(lab.FrameSeconds);
                }
                lab.Guest.Frame(stalledFrames * lab.FrameSeconds);
                lab.Play(3, () => served.State.Ticks++);
            }
            Near(4 * (9 + 200 / 60.0), mine.position.z, 0.01);
            lab.Guest.Keys = "";
            lab.Play(2);
            served.IsAt(mine.position);
        }

        public static void AnObjectOutOfViewIsGoneUntilItComesBack()
        {
            NetObject crate = Lab.Prefab<Health>("Crate", each => each.gameObject.AddComponent<NetTransform>());
            using Lab lab = Lab.Joined(Lab.Level("Yard", null, crate));
            GameServer<Controls> server = lab.Host.Manager().GetServer<Controls>();
            server.Core.SetView(server.Peers[1].Id, default, 10);
            NetObject served = lab.Host.Manager().Spawn(crate, default, Quaternion.identity);
            foreach (int distance in new[] { 50, 5, 50, 5 })
            {
                served.transform.position = Vector3.right * distance;
                served.GetComponent<Health>().Hurt(1);
                lab.Play();
                Equal(distance < 10 ? 1 : 0, lab.Guest.All<NetObject>().Length);
            }
            Equal(96, lab.Guest.One<Health>().State.Points);
        }

        public static void ANewOwnersScriptsAreEnabled()
        {
            using Lab lab = Lab.Joined(Lab.Level("Yard", Player()));
            lab.Host.Mine<NetTransform>().NetObject.SetOwner(lab.Guest.Mine<NetTransform>().NetObject.OwnerId);
            lab.Play();
            True(lab.Host.All<Walker>().All(each => !each.enabled) && lab.Guest.All<Walker>().All(each => each.enabled));
        }

        public static void AChildsPoseIsLocalAndTheScaleIsSent()
        {
            NetObject tank = Lab.Prefab<NetTransform>("Tank");
            Serializer.NewAsset("Turret", Vector3.up, tank.gameObject).AddComponent<NetTransform>();
            using Lab lab = Lab.Joined(Lab.Level("Yard", null, tank));
            NetObject served = lab.Host.Manager().Spawn(tank, Vector3.right, Quaternion.AngleAxis(90, Vector3.right));
            Transform turret = lab.Host.All<NetTransform>()[1].transform;
            (served.transform.localScale, turret.localRotation) = (Vector3.one * 2, Quaternion.AngleAxis(60, Vector3.up));
            lab.Play();
            NetTransform[] seen = lab.Guest.All<NetTransform>();
            seen[1].IsAt(new Vector3(1, 0, 1));
            Near(0.5, seen[1].transform.localRotation.y, 0.001);
            True(seen[0].transform.localScale == Vector3.one * 2);
        }

        public static void ARigidbodyIsKinematicWhereItsTransformIsReceived()
        {
            NetObject stone = Lab.Prefab<NetTransform>("Stone");
            stone.gameObject.AddComponent<Rigidbody>().collisionDetectionMode = CollisionDetectionMode.Continuous;
            using Lab lab = Lab.Joined(Lab.Level("Yard", null, stone));
            lab.Host.Manager().Spawn(stone, Vector3.up * 5, Quaternion.identity);
            lab.Play(3);
            lab.Guest.One<NetTransform>().IsAt(Vector3.up * 0.5f);
            True(lab.Guest.One<Rigidbody>().isKinematic && !lab.Host.One<Rigidbody>().isKinematic && lab.Host.Physics.IsAutomatic);
        }

        public static void ABodyThatIsGivenBackDoesNotSetOffAgain()
        {
            NetObject crate = Lab.Prefab<NetTransform>("Crate", each => each.With("movedBy", MovedBy.Owner).gameObject.AddComponent<Rigidbody>());
            using Lab lab = Lab.Joined(Lab.Level("Yard", null, crate));
            uint guest = lab.Host.Manager().GetServer<NoInput>().Peers[1].Id;
            NetObject served = lab.Host.Manager().Spawn(crate, Vector3.up * 0.5f, Quaternion.identity);
#if UNITY_6000_0_OR_NEWER
            served.GetComponent<Rigidbody>().linearVelocity = Vector3.right * 10;
#else
            served.GetComponent<Rigidbody>().velocity = Vector3.right * 10;
#endif
            lab.Play(0.3);
            lab.Host.One<NetObject>().SetOwner(guest);
            lab.Play(5);
            Vector3 rest = served.transform.position;
            lab.Host.One<NetObject>().SetOwner(ClientId.None);
            lab.Play(2);
            True(rest.x > 1, "it had been moving");
            served.IsAt(rest, 0.05);
        }

        public static void AViewThatIsSetAtTheWelcomeHidesEverySnapshot()
        {
            NetObject crate = Lab.Prefab<NetTransform>("Crate", each => each.gameObject.AddComponent<Witness>());
            SceneAsset yard = Lab.Level("Yard", null, crate);
            yard.Roots[0].AddComponent<ShortSight>();
            using var lab = new Lab(yard) { FrameSeconds = 1.0 / 30 };
            lab.Launch().Manager().StartServer();
            lab.Host.Manager().Spawn(crate, Vector3.right * 500, Quaternion.identity);
            for (int guests = 0; guests < 4; guests++)
            {
                Engine guest = lab.Join();
                lab.Play(1 + (guests / 30.0), () => Equal(0, guest.All<NetObject>().Length));
                True(guest.Manager().IsConnected);
            }
        }

        public static void AWarmedUpFrameMakesNoGarbage()
        {
            using Lab lab = Lab.Joined(Lab.Level("Yard", Player()));
            lab.Host.Keys = lab.Guest.Keys = "w";
            lab.Play(3);
            long before = GC.GetAllocatedBytesForCurrentThread();
            lab.Play(3);
            Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
        }

        private static NetObject Player()
        {
            NetObject player = Lab.Prefab<NetTransform>("Player", each => each.With("movedBy", MovedBy.Owner));
            return player.With("ownerOnly", new Behaviour[] { player.gameObject.AddComponent<Walker>() });
        }
    }
}
