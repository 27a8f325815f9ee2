using System;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static class InteropTests
    {
        private static readonly Push One = new() { X = 1 };

        public static void OnlyMarkedStaticMethodsAreCallbacks()
        {
            Delegate[] callbacks = typeof(Library).Assembly.GetTypes()
                .Where(type => !type.ContainsGenericParameters)
                .SelectMany(type => type.GetFields(BindingFlags.Static | BindingFlags.NonPublic))
                .Where(field => field.FieldType.Name.EndsWith("_fn", StringComparison.Ordinal))
                .Select(field => (Delegate)field.GetValue(null)!)
                .ToArray();
            Equal(4, callbacks.Length);
            True(callbacks.All(each => each.Method.IsStatic
                && each.Method.GetCustomAttributes(false).Any(mark => mark.GetType().Name == "MonoPInvokeCallbackAttribute")));
        }

        public static void AnExceptionInAnyCallbackComesBackAndChangesNothing()
        {
            var thrown = new FormatException("from the game");
            string failing = "";
            void Visit(string name) => _ = name == failing ? throw thrown : 0;
            using var entity = new Entity<Dot, Push>(
                (ref Dot dot, in Push push, in StepInfo info) => Visit((dot.Position.X += push.X) > 0 ? "step" : ""),
                blend: (in Dot from, in Dot to, double fraction, ref Dot result) => Visit("blend"),
                write: (in Dot dot, PacketWriter packet) =>
                {
                    packet.Write(7f);
                    Visit("write");
                },
                read: (ref Dot dot, PacketReader packet) => Visit((dot.Position.X = packet.ReadSingle()) == 7 ? "read" : ""));
            using var writer = new PacketWriter();
            entity.UpdateLocal(0, One);
            entity.WritePacket(writer);
            using PacketReader reader = Deliver(writer);
            void Fails(string name, Action call)
            {
                failing = name;
                True(ReferenceEquals(thrown, Throws<FormatException>(call)), "it is the same exception");
                Equal((1f, 1f, 1f, 0, 0), (entity.Simulation.Position.X, entity.Display.Position.X, entity.Input.X, writer.Length, reader.Position));
            }
            Fails("step", () => entity.UpdateLocal(0.1, new Push { X = 2 }));
            Fails("blend", () => entity.UpdateLocal(0.105, new Push { X = 2 }));
            Fails("write", () => entity.WritePacket(writer));
            Fails("read", () => entity.ReadPacket(0.1, reader, 0, 0, default));
            // The next error is the library's own again.
            Refused(ErrorCode.InvalidArgument, () => entity.SetSmoothing(-1), "-1");
        }

        public static void AnExceptionInAReplayLeavesThePrediction()
        {
            using var predictor = new Predictor<Dot, Push>(
                (ref Dot dot, in Push push, in StepInfo info) => dot.Position.X += info.Replay ? throw new FormatException() : push.X);
            predictor.Predict(1, One);
            predictor.Predict(2, One);
            Throws<FormatException>(() => predictor.Reconcile(1, Dot.At(50)));
            Equal(2f, predictor.State.Position.X);
        }

        public static void ACallbackCanUseAnotherEntityButNotItsOwn()
        {
            using var inner = new Entity<Dot, NoInput>((ref Dot dot, in NoInput none, in StepInfo info) => dot.Position.Y++);
            Entity<Dot, Push>? outer = null;
            outer = new((ref Dot dot, in Push push, in StepInfo info) =>
            {
                inner.UpdateLocal(info.Tick / 60.0, default);
                Refused(ErrorCode.Busy, () => outer!.UpdateRemote(1));
                dot.Position.X++;
            });
            outer.UpdateLocal(0, One);
            outer.UpdateLocal(3 / 60.0, One);
            Equal((Dot.At(4), Dot.At(0, 4)), (outer.Display, inner.Display));
            outer.Dispose();
        }

        public static void UseAfterDisposeNamesTheObject()
        {
            using var entity = new Entity<Dot, Push>(Dot.Step);
            var packet = new PacketWriter();
            packet.Dispose();
            packet.Dispose();
            Equal("PacketWriter", Throws<ObjectDisposedException>(() => entity.WritePacket(packet)).ObjectName);
            entity.Dispose();
            Equal("Entity<Dot, Push>", Throws<ObjectDisposedException>(() => entity.UpdateRemote(0)).ObjectName);
        }

        public static void DisposeDuringACallWaitsForIt()
        {
            Entity<Dot, Push>? entity = null;
            entity = new((ref Dot dot, in Push push, in StepInfo info) => entity!.Dispose());
            entity.UpdateLocal(0, One);
            Throws<ObjectDisposedException>(() => _ = entity.Display);
        }

        public static void FinalizersSpareAnObjectThatIsInACall()
        {
            using var writer = new PacketWriter();
            Abandoned().WritePacket(writer);
            Equal(1, writer.Length);
        }

        public static void SteadyFramesMakeNoGarbage() => Equal(0, SteadyFrames.Garbage(100));

        public static void LengthsAreCheckedBeforeAPointerIsPassed()
        {
            using var interpolator = new Interpolator<Dot>();
            Throws<ArgumentException>(() => interpolator.PushBatch(0, 0, new uint[1], new Dot[2]), "1 ids for 2 states");
            Throws<ArgumentException>(() => interpolator.PushBatch(0, 0, new uint[2], new Dot[2], new uint[1]), "teleports");
            Throws<ArgumentOutOfRangeException>(() => _ = new PacketWriter(-1), "capacity");
            interpolator.PushBatch(0, 0, new uint[] { 1, 2 }, new Dot[2]);
            Refused(ErrorCode.BufferTooSmall, () => interpolator.SampleAll(1, new uint[1], new Dot[2]));
            Equal(2, interpolator.SampleAll(1, default, new Dot[2]));
        }

        public static void ASpanThatIsTooShortIsToldTheLengthNeeded()
        {
            using var interpolator = new Interpolator<Dot>();
            using var writer = new PacketWriter(4);
            interpolator.PushBatch(0, 0, new uint[] { 1, 2, 3 }, new Dot[3]);
            writer.Write(7);
            Equal(3, Throws<NetreckonException>(() => interpolator.SampleAll(1, default, new Dot[1])).Needed);
            Equal(4, Throws<NetreckonException>(() => writer.CopyTo(new byte[1])).Needed);
            Equal(null, Throws<NetreckonException>(() => writer.Write(7)).Needed);
        }

        public static void TheVersionsAgree()
        {
            using var manifest = new Manifest<NoInput>();
            using var client = new Client<NoInput>(manifest);
            var datagram = new byte[manifest.Mtu];
            True(client.TryWritePacket(0, datagram, out _) && datagram[0] == Library.ProtocolVersion && Library.AbiVersion >= 1);
            Equal(typeof(Library).Assembly.GetName().Version!.ToString(3), Library.Version);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private static Entity<Dot, Push> Abandoned() => new(Dot.Step, write: (in Dot dot, PacketWriter packet) =>
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            packet.Write(true);
        });
    }
}
