import annotation.models.fields
import django.db.models.deletion
import time
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('last_position', models.IntegerField()),
                ('released_at', models.FloatField(default=time.time)),
            ],
            options={
                'db_table': 'batch',
                'ordering': ['last_position'],
            },
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('answers', annotation.models.fields.JSONText()),
                ('decided_at', models.FloatField(default=time.time)),
            ],
            options={
                'db_table': 'decision',
            },
        ),
        migrations.CreateModel(
            name='Flag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('comment', annotation.models.fields.JSONText()),
                ('flagged_at', models.FloatField(default=time.time)),
                ('resolved', models.BooleanField(default=False)),
            ],
            options={
                'db_table': 'flag',
            },
        ),
        migrations.CreateModel(
            name='Guidelines',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.IntegerField()),
                ('text', annotation.models.fields.JSONText()),
                ('written_at', models.FloatField(default=time.time)),
            ],
            options={
                'db_table': 'guidelines',
                'ordering': ['version'],
            },
        ),
        migrations.CreateModel(
            name='SavedPart',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=32)),
                ('version', models.BigIntegerField()),
                ('title', annotation.models.fields.JSONText(default=str)),
                ('content', models.BinaryField()),
            ],
            options={
                'db_table': 'saved_part',
            },
        ),
        migrations.RemoveConstraint(
            model_name='assignment',
            name='assignment_answers_match_status',
        ),
        migrations.RemoveConstraint(
            model_name='job',
            name='job_one_report_at_a_time',
        ),
        migrations.RemoveField(
            model_name='savedreport',
            name='charts',
        ),
        migrations.AddField(
            model_name='assignment',
            name='extra',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='assignment',
            name='guidelines',
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name='item',
            name='wanted',
            field=models.IntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name='member',
            name='excluded',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='member',
            name='exclusion_reason',
            field=models.TextField(default=''),
        ),
        migrations.AddField(
            model_name='revision',
            name='guidelines',
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name='study',
            name='guidelines_version',
            field=models.IntegerField(default=1),
        ),
        migrations.AddField(
            model_name='study',
            name='judged_version',
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='study',
            name='released',
            field=models.IntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('wanted__gt', models.F('answered'))), fields=['study', 'position'], name='item_in_doubt'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('state', 'withdrawn')), fields=['study', 'position'], name='item_withdrawn'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('answers__isnull', False), ('status__in', ['submitted', 'surplus', 'excluded'])), models.Q(('answers__isnull', True), ('status__in', ['held', 'skipped', 'expired'])), _connector='OR'), name='assignment_answers_match_status'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('kind__in', ['report', 'overlap']), ('state__in', ['queued', 'running'])), fields=('study', 'kind'), name='job_one_computation_at_a_time'),
        ),
        migrations.AddField(
            model_name='batch',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.study'),
        ),
        migrations.AddField(
            model_name='decision',
            name='item',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='annotation.item'),
        ),
        migrations.AddField(
            model_name='decision',
            name='member',
            field=models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, to='annotation.member'),
        ),
        migrations.AddField(
            model_name='decision',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.study'),
        ),
        migrations.AddField(
            model_name='flag',
            name='item',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.item'),
        ),
        migrations.AddField(
            model_name='flag',
            name='member',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.member'),
        ),
        migrations.AddField(
            model_name='flag',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotation.study'),
        ),
        migrations.AddField(
            model_name='guidelines',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.study'),
        ),
        migrations.AddField(
            model_name='savedpart',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.study'),
        ),
        migrations.AddConstraint(
            model_name='batch',
            constraint=models.UniqueConstraint(fields=('study', 'last_position'), name='batch_end_unique'),
        ),
        migrations.AddConstraint(
            model_name='flag',
            constraint=models.UniqueConstraint(fields=('item', 'member'), name='flag_one_per_item_and_member'),
        ),
        migrations.AddConstraint(
            model_name='guidelines',
            constraint=models.UniqueConstraint(fields=('study', 'version'), name='guidelines_version_unique'),
        ),
        migrations.AddConstraint(
            model_name='savedpart',
            constraint=models.UniqueConstraint(fields=('study', 'key'), name='saved_part_key_unique'),
        ),
    ]
