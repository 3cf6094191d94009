#nullable enable
using System;
using System.Collections.Generic;

namespace Throng
{
    /// <summary>A part of the map.</summary>
    public readonly struct MapBox
    {
        public readonly Vec3 Min, Max;
        public readonly string Material;
        public readonly bool BlocksMovement, BlocksRays;

        internal unsafe MapBox(Native.Box* box)
        {
            Min = box->Min;
            Max = box->Max;
            Material = Texts.Decode(box->Material);
            BlocksMovement = (box->Blocks & 1) != 0;
            BlocksRays = (box->Blocks & 2) != 0;
        }
    }

    /// <summary>The map, which gives the server's results to the bit. It throws until the client first plays.</summary>
    public readonly unsafe struct Geometry
    {
        private readonly Client client;

        internal Geometry(Client client) => this.client = client;

        /// <summary>The world's extent.</summary>
        public MapBox Bounds => new MapBox(Native.throng_geometry_bounds(Handle));

        private IntPtr Handle => client.HasSchema
            ? Native.throng_client_geometry(client.Handle)
            : throw new InvalidOperationException("there is no map until the client first plays");

        public List<MapBox> GetBoxes()
        {
            var boxes = new List<MapBox>();
            for (uint index = 0; Native.throng_geometry_box(Handle, index) != null; index++)
                boxes.Add(new MapBox(Native.throng_geometry_box(Handle, index)));
            return boxes;
        }

        /// <summary>How far a ray gets, as a fraction: 1 if nothing is in the way.</summary>
        public float Ray(Vec3 from, Vec3 to) => Native.throng_geometry_ray(Handle, from, to);

        /// <summary>Where a body ends up that tries to move by <paramref name="step"/>, sliding along what it meets.</summary>
        public Vec3 Move(Vec3 from, Vec3 step, float radius) => Native.throng_geometry_move(Handle, from, step, radius);

        /// <summary>Whether a body there is within bounds, and inside nothing that blocks movement.</summary>
        public bool Fits(Vec3 position, float radius) => Native.throng_geometry_fits(Handle, position, radius) != 0;
    }
}
