#nullable enable
namespace Throng
{
    /// <summary>A place or a direction as the server has it: metres, with z up.</summary>
    public readonly struct Vec3
    {
        public readonly float X, Y, Z;

        public Vec3(float x, float y, float z = 0)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public override string ToString() => $"({X}, {Y}, {Z})";
    }

    /// <summary>A rotation, in the server's axes.</summary>
    public readonly struct Quat
    {
        public readonly float X, Y, Z, W;

        public Quat(float x, float y, float z, float w)
        {
            X = x;
            Y = y;
            Z = z;
            W = w;
        }

        public override string ToString() => $"({X}, {Y}, {Z}, {W})";
    }

    /// <summary>Where to draw an entity.</summary>
    public readonly struct EntityPose
    {
        public readonly Vec3 Position;

        /// <summary>Radians from the x axis towards the y axis.</summary>
        public readonly float Facing;

        public EntityPose(Vec3 position, float facing)
        {
            Position = position;
            Facing = facing;
        }
    }
}
